// What leaves for a chat: secrets are masked, and attachments judged.
import { setTimeout as sleep } from "node:timers/promises";
import { flush, hook, messageOf, notify, remember, repair, shared } from "./bridge.js";
import settings from "./settings.js";

/** @import { Api, Context, HookEvent, Payload } from "./types.js" */

const PATIENCE_MS = 12_000; // the host skips the hook after 15 s

/**
 * Notes the model's MEDIA: lines, which the host removes before a reply's own hook.
 * @param {HookEvent} event @param {Context} ctx
 */
export function beforeMessageWrite({ message }, ctx) {
  const key = ctx.sessionKey ?? "";
  if (message?.role !== "assistant" || !Array.isArray(message.content)) return;
  const lines = message.content.flatMap((block) => block.text?.match(/^\s*MEDIA:.*$/gim) ?? []);
  if (lines.length > 0) remember(shared.directives, key, [...(shared.directives.get(key) ?? []), ...lines]);
}

/** @param {Payload} payload */
function mediaOf({ mediaUrl, mediaUrls, attachments }) {
  const urls = new Set([...(mediaUrls ?? []), ...(mediaUrl ? [mediaUrl] : [])]);
  return [...urls].map((url, i) => ({ url, name: attachments?.[i]?.name }));
}

/** @param {Payload} payload @param {string | undefined} text @returns {Payload} */
function textOnly(payload, text) {
  return { ...payload, text, mediaUrl: undefined, mediaUrls: undefined, attachments: undefined };
}

/** @param {Api} api @param {Payload} payload @param {Context} ctx @returns {Promise<Payload>} */
async function screen(api, payload, ctx) {
  const media = mediaOf(payload);
  const directives = shared.directives.get(ctx.sessionKey ?? "");
  const message = messageOf(api, "sending", { content: payload.text, media, directives }, ctx);
  if (!message.session.guardedAs) return payload;
  if (media.length > 0) await flush(api, message.session.key);
  const answer = await hook(message);
  void notify(api, answer);
  return answer.block ? textOnly(payload, answer.text) : { ...payload, text: answer.text ?? payload.text };
}

/**
 * The host sends a reply as it is if this fails. The text must still get through, or
 * the owner could not be told of the fault; the attachments must not.
 * @param {Api} api @param {HookEvent} event @param {Context} ctx
 */
export async function replyPayloadSending(api, { payload = {} }, ctx) {
  const late = sleep(PATIENCE_MS, undefined, { ref: false }).then(() => Promise.reject(new Error("timeout")));
  try {
    return { payload: await Promise.race([screen(api, payload, ctx), late]) };
  } catch (error) {
    api.logger.warn(repair(error));
    if (mediaOf(payload).length === 0) return undefined;
    return { payload: textOnly(payload, `${payload.text ?? ""}\n\n${settings.withheld}`.trim()) };
  }
}

/**
 * Covers what is no reply: the message tool's and jobs' deliveries.
 * @param {Api} api @param {HookEvent} event @param {Context} ctx
 */
export async function messageSending(api, { content }, ctx) {
  const message = messageOf(api, "sending", { content }, ctx);
  const isUnguarded = ctx.sessionKey && !message.session.guardedAs;
  if (!content || isUnguarded) return undefined;
  const { text } = await hook(message);
  return text === content ? undefined : { content: text };
}
