import { CallError, type Secrets } from '@app/engine';
import type { Value } from '@app/expression';
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { complete, type Completion, type Line } from './completion.js';
import type { Turn } from './conversations.js';
import type { JsonSchema } from './json-schema.js';

export type { Line, ToolCall } from './completion.js';

export interface ToolOffer {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface Question {
  text: string;
  earlier: readonly Turn[];
  schema?: JsonSchema;
  tools: readonly ToolOffer[];
}

/** With no tool calls, `value` is the final answer. */
export type Answer = Completion & { value: Value };

/** The messages of one question to a robot, from the prompt through any tool calls to the answer. */
export class Chat {
  private readonly messages: ChatCompletionMessageParam[];

  constructor(
    private readonly line: Line,
    private readonly question: Question,
    private readonly secrets: Secrets,
  ) {
    const { text, earlier, schema } = question;
    // The prompt has the schema too, because some servers take response_format and ignore it.
    const format = schema && `Answer with nothing but JSON that fits this JSON Schema: ${JSON.stringify(schema.plain)}`;
    const system = [line.robot.systemPrompt, format].filter(Boolean).join('\n\n');
    this.messages = [
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      ...earlier.flatMap(({ question, answer }) => [
        { role: 'user' as const, content: question },
        { role: 'assistant' as const, content: answer },
      ]),
      { role: 'user', content: text },
    ];
  }

  /** An answer that does not fit the schema goes back once, with what is wrong. */
  async ask(signal: AbortSignal): Promise<Answer> {
    const first = await this.send([], signal);
    const reading = this.read(first);
    if ('value' in reading) return { ...first, ...reading };

    const second = await this.send(
      [
        { role: 'assistant', content: first.content },
        { role: 'user', content: `That does not fit the JSON Schema: ${reading.fault}. Answer again.` },
      ],
      signal,
    );
    const corrected = this.read(second);
    if ('value' in corrected) return { ...second, ...corrected };
    throw new CallError(
      `The answer of the robot "${this.line.robot.name}" does not fit the schema: ${corrected.fault}`,
      { permanent: true },
      { answer: second.content },
    );
  }

  /** `results` are in the order of the calls. */
  addToolResults({ content, toolCalls }: Answer, results: readonly string[]): void {
    this.messages.push(
      {
        role: 'assistant',
        content: content || null,
        tool_calls: toolCalls.map(({ id, ...call }) => ({ id, type: 'function', function: call })),
      },
      ...toolCalls.map(({ id }, index) => ({ role: 'tool' as const, tool_call_id: id, content: results[index]! })),
    );
  }

  private read({ content, toolCalls }: Completion): ReturnType<JsonSchema['read']> {
    const { schema } = this.question;
    return schema && toolCalls.length === 0 ? schema.read(content) : { value: content };
  }

  private send(more: ChatCompletionMessageParam[], signal: AbortSignal): Promise<Completion> {
    const { schema, tools } = this.question;
    const formats = schema && {
      json_schema: { type: 'json_schema' as const, json_schema: { name: 'answer', schema: schema.plain } },
      json_object: { type: 'json_object' as const },
      prompt: undefined,
    };
    const offers = tools.map(({ name, description, parameters }) => ({
      type: 'function' as const,
      function: { name, description, parameters: parameters.plain },
    }));
    const request = {
      messages: [...this.messages, ...more],
      response_format: formats?.[this.line.robot.structuredOutput],
      tools: offers.length > 0 ? offers : undefined,
    };
    return complete(this.line, request, signal, this.secrets);
  }
}
