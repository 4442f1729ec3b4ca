import { CallError, type Secrets } from '@app/engine';
import { stringifyJson } from '@app/expression';
import type { ChatCompletionCreateParamsNonStreaming } from 'openai/resources/chat/completions';
import { z } from 'zod';
import type { HttpCredential } from '../credentials/credential.js';
import { HTTP_LIMITS, type HttpClient } from '../http/http-client.js';
import { failureOf, isSuccess } from '../http/reply.js';
import type { Robot } from './robots.js';

/** A robot, and the way to it. */
export interface Line {
  http: HttpClient;
  robot: Robot;
  credentials: readonly HttpCredential[];
}

export type ToolCall = { id: string; name: string; arguments: string };
export type Completion = { content: string; toolCalls: ToolCall[] };

const LONGEST_TIMEOUT_MS = 86_400_000;

// The client trusts its types, which a merely compatible server need not keep to.
const choiceSchema = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({
    content: z.string().nullish(),
    refusal: z.string().nullish(),
    tool_calls: z
      .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
      .nullish(),
  }),
});
const replySchema = z.object({ choices: z.tuple([choiceSchema], z.unknown()) });

function completionOf(who: string, reply: unknown): Completion {
  const [choice] = replySchema.safeParse(reply).data?.choices ?? [];
  const refuse = (why: string) => new CallError(`${who} ${why}`, { permanent: true });
  if (!choice) throw refuse('did not answer with a chat completion. Check its baseUrl');
  const { finish_reason: reason, message } = choice;
  if (message.refusal) throw refuse(`refused: ${message.refusal}`);
  if (reason === 'length') throw refuse('was cut off at its token limit');
  if (reason === 'content_filter') throw refuse('was stopped by a content filter');
  return {
    content: message.content ?? '',
    toolCalls: (message.tool_calls ?? []).map(({ id, function: call }) => ({ id, ...call })),
  };
}

/** One chat completion, by the official client over the guarded one. */
export async function complete(
  { http, robot, credentials }: Line,
  request: Omit<ChatCompletionCreateParamsNonStreaming, 'model'>,
  signal: AbortSignal,
  secrets: Secrets,
): Promise<Completion> {
  // It is large, and most processes never need it.
  const { OpenAI } = await import('openai');
  const who = `The robot "${robot.name}"`;
  let failure: unknown;
  const client = new OpenAI({
    baseURL: robot.baseUrl,
    apiKey: 'not sent',
    // Retries and timeouts are the engine's.
    maxRetries: 0,
    timeout: LONGEST_TIMEOUT_MS,
    logLevel: 'off',
    // The client's own headers are dropped: it fills some from OPENAI_* variables, whatever the endpoint.
    async fetch(url, init) {
      try {
        const reply = await http.send({
          signal,
          credentials,
          url: url as string,
          method: 'POST',
          headers: { accept: 'application/json', 'content-type': 'application/json' },
          body: init?.body as string,
          maxReplyBytes: HTTP_LIMITS.mostReplyBytes,
        });
        if (!isSuccess(reply)) throw failureOf(who, reply, secrets);
        return new Response(stringifyJson(reply.body), { headers: { 'content-type': 'application/json' } });
      } catch (error) {
        // The client would turn it into a mere "Connection error".
        throw (failure = error);
      }
    },
  });
  const reply = await client.chat.completions
    .create({ ...robot.options, ...request, model: robot.model, stream: false }, { signal })
    .catch((error: unknown) => {
      throw failure ?? error;
    });
  return completionOf(who, reply);
}
