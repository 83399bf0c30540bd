// What leaves for a chat: secrets are masked, and attachments judged.
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { flush, hook, messageOf, notify, repair, shared } from "./bridge.js";
import settings from "./settings.js";

/** @import { Api, Context, HookEvent, Payload } from "./types.js" */

const PATIENCE_MS = 12_000; // the host skips the hook after 15 s

/**
 * Notes the model's MEDIA: lines, which the host removes before a reply's own hook.
 * @param {HookEvent} event @param {Context} ctx
 */
export function beforeMessageWrite({ message }, ctx) {
  const turn = shared.directives.get(ctx.sessionKey ?? "");
  if (!turn || message?.role !== "assistant" || !Array.isArray(message.content)) return;
  turn.lines.push(...message.content.flatMap((block) => block.text?.match(/^[^\S\n]*MEDIA:[^\n]*/gim) ?? []));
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
  const turn = shared.directives.get(ctx.sessionKey ?? "");
  if (turn && media.length > 0) turn.judged = true;
  const message = messageOf(api, "sending", { content: payload.text, media, directives: turn?.lines }, ctx);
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
 * Finds the turn whose MEDIA: lines a delivery carries, if no reply hook has seen them. A job
 * delivers under another session's key, so there the file's name has to tell.
 * @param {string[]} urls @param {Context} ctx
 */
function unjudgedTurn(urls, ctx) {
  if (urls.length === 0) return undefined;
  const names = (/** @type {string} */ line) => urls.some((url) => line.includes(basename(url)));
  const turns = [...shared.directives.values()].filter((turn) => turn.lines.length > 0 && !turn.judged).reverse();
  return turns.find((turn) => turn.lines.some(names)) ?? turns.find((turn) => turn.ctx.sessionKey === ctx.sessionKey);
}

/**
 * Covers what is no reply: the message tool's and jobs' deliveries. Here a message can only be cancelled whole.
 * @param {Api} api @param {HookEvent} event @param {Context} ctx
 */
export async function messageSending(api, { content, metadata }, ctx) {
  const urls = metadata?.mediaUrls ?? [];
  const turn = unjudgedTurn(urls, ctx);
  const attached = turn && { media: urls.map((url) => ({ url })), directives: turn.lines };
  const message = messageOf(api, "sending", { content, ...attached }, turn?.ctx ?? ctx);
  if (message.session.key && !message.session.guardedAs) return undefined;
  try {
    const answer = await hook(message);
    void notify(api, answer);
    if (answer.block) return { cancel: true };
    if (turn) turn.judged = true;
    return answer.text && answer.text !== content ? { content: answer.text } : undefined;
  } catch (error) {
    api.logger.warn(repair(error));
    return { cancel: Boolean(turn) };
  }
}
