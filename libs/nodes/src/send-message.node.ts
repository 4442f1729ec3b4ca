import { advance, defineNode } from '@app/engine';
import { messageParams, type Channel, type MessageParams, type ParamName } from './channels/channel.js';
import { email } from './channels/email.js';
import { chat, sms } from './channels/gateway.js';
import { inbox } from './channels/inbox.js';
import { topic } from './channels/topic.js';

const CHANNELS: Record<MessageParams['messageType'], Channel> = {
  InnerMsg: inbox,
  Email: email,
  SMS: sms,
  IMMsg: chat,
  Topic: topic,
};

export const sendMessage = defineNode({
  type: 'SendMessage',
  metadata: {
    label: 'Send message',
    category: 'Outside',
    description: 'Sends an email, an SMS, a chat message, or a message to an inbox or a topic, after the commit.',
  },
  params: messageParams,
  effects: ['stores', 'starts'],
  compile(params, build) {
    const { messageType, ...given } = params;
    const channel = CHANNELS[messageType];
    for (const choice of channel.needs.filter((names) => names.every((name) => params[name] === undefined)))
      build.at(choice[0]!).fault('INVALID_PROPERTY', `${messageType} needs ${choice.join(' or ')}`, 'Add it.');
    const known = [...channel.needs.flat(), ...channel.takes];
    for (const name of (Object.keys(given) as ParamName[]).filter((name) => !known.includes(name)))
      build.at(name).fault('INVALID_PROPERTY', `${messageType} has no ${name}`, 'Remove it, or set messageType.');
    build.causes('queues');
    build.yields(['recipients']);
    const send = channel.compile(params, build);
    return async (run) => advance({ recipients: await send(run) });
  },
});
