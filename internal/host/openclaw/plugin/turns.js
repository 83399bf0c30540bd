// What enters a conversation other than through a tool: messages, jobs' prompts and a parent's transcript.
import { setTimeout as sleep } from "node:timers/promises";
import { agentOf, entryOf, hook, messageOf, remember, report, shared, take } from "./bridge.js";

/** @import { Api, Context, CronEvent, HookEvent, Written } from "./types.js" */

const MAX_WRITTEN = 8;
const MAX_WRITTEN_CHARS = 64_000;
const MAX_PROMPT_CHARS = 1_000_000;
const WRITTEN_LIFETIME_MS = 30 * 60_000;
const PATIENCE_MS = 5000; // the host refuses a turn whose hook runs out of time

/** @param {string} key */
const writtenBy = (key) => (shared.written.get(key) ?? []).filter(({ at }) => Date.now() - at < WRITTEN_LIFETIME_MS);

/** Holds a text until a turn starts with it. @param {string} key @param {string} content @param {string} [replyTo] */
function hold(key, content, replyTo) {
  /** @type {Written} */
  const written = {
    content: content.slice(0, MAX_WRITTEN_CHARS),
    replyToBody: replyTo?.slice(0, MAX_WRITTEN_CHARS),
    at: Date.now(),
  };
  remember(shared.written, key, [...writtenBy(key), written].slice(-MAX_WRITTEN));
}

/** Names who a turn's prompt is from: a job, an agent's jobs in its main session, or a sender. @param {Context} ctx */
function authorOf(ctx) {
  if (ctx.trigger === "heartbeat") return `jobs ${agentOf(ctx)}`;
  if (ctx.trigger === "cron") return `job ${ctx.jobId ?? /:cron:([^:]+)/.exec(ctx.sessionKey ?? "")?.[1]}`;
  return `${ctx.sessionKey} ${ctx.senderId ?? ""}`;
}

/** @param {Api} api @param {HookEvent} event @param {Context} ctx */
export function messageReceived(api, event, ctx) {
  const message = messageOf(api, "message_received", { content: event.content }, ctx);
  if (message.session.guardedAs) hold(authorOf(ctx), event.content ?? "", event.replyToBody);
  return report(api, message);
}

/** A job's prompt is taken from the job, because the host adds scripts' output to it. @param {CronEvent} event */
export function cronChanged({ action, jobId, job }) {
  if (action !== "started") return;
  if (job?.payload?.message) hold(`job ${jobId}`, job.payload.message);
  if (job?.payload?.text) hold(`jobs ${job.agentId ?? "main"}`, job.payload.text);
}

/** @param {Api} api @param {Context} ctx @param {string} parent */
const inherit = (api, ctx, parent) => report(api, messageOf(api, "fork", { parent }, ctx));

/** @param {Api} api @param {HookEvent} event @param {Context} ctx */
export async function sessionStart(api, event, ctx) {
  const source = entryOf(api, agentOf(ctx), ctx.sessionKey)?.forkSource;
  if (source && source.sessionId === event.resumedFrom) await inherit(api, ctx, source.sessionKey);
}

/**
 * Not every fork is announced, so its first turn is looked for too.
 * @param {Api} api @param {HookEvent} event @param {Context} ctx
 */
async function inheritOnFirstTurn(api, event, ctx) {
  const entry = entryOf(api, agentOf(ctx), ctx.sessionKey);
  const latest = event.messages?.at(-1);
  if (!entry?.forkSource || entry.spawnedBy || !latest) return;
  const hasOwnTurn = (latest.timestamp ?? 0) > (entry.createdAt ?? Infinity);
  if (!hasOwnTurn) await inherit(api, ctx, entry.forkSource.sessionKey);
}

/** @param {Api} api @param {HookEvent} event @param {Context} ctx */
export async function beforePromptBuild(api, event, ctx) {
  const runId = ctx.runId ?? "";
  const { workspaceDir, trigger } = ctx;
  remember(shared.turns, runId, { workspaceDir, trigger, provenance: ctx.inputProvenance?.kind });
  const message = messageOf(api, "before_prompt_build", {}, ctx);
  if (!message.session.guardedAs) return undefined;
  const { agentId, sessionKey } = ctx;
  remember(shared.directives, sessionKey ?? "", { ctx: { agentId, sessionKey, runId }, lines: [], judged: false });
  // Other plugins add to the prompt after this.
  remember(shared.prompts, runId, event.prompt?.slice(0, MAX_PROMPT_CHARS) ?? "");
  await inheritOnFirstTurn(api, event, ctx);
  const { text } = await hook(message);
  return text ? { appendSystemContext: text } : undefined;
}

/** @param {Api} api @param {HookEvent} event @param {Context} ctx */
function hearPrompt(api, event, ctx) {
  const runId = ctx.runId ?? "";
  const { accountId, senderId } = ctx;
  // A turn from the command line names the channel that the session used last.
  const inChat = senderId || writtenBy(authorOf(ctx)).length > 0;
  const channel = inChat ? ctx.channel : undefined;
  const requester = { channel, accountId, senderId, senderIsOwner: event.senderIsOwner };
  remember(shared.turns, runId, { ...shared.turns.get(runId), requester });

  const prompt = take(shared.prompts, runId);
  if (!prompt) return undefined;
  const written = writtenBy(authorOf(ctx));
  remember(shared.written, authorOf(ctx), written.filter(({ content }) => !prompt.includes(content.trim())));
  const latest = event.messages?.at(-1);
  const envelope = latest?.customType === "openclaw.runtime-context" ? String(latest.content) : "";
  return report(api, messageOf(api, "before_agent_run", { prompt, envelope, written }, ctx));
}

/**
 * It lets every turn pass: a failure here would lock the owner out.
 * @param {Api} api @param {HookEvent} event @param {Context} ctx
 */
export async function beforeAgentRun(api, event, ctx) {
  try {
    await Promise.race([hearPrompt(api, event, ctx), sleep(PATIENCE_MS, undefined, { ref: false })]);
  } catch (error) {
    api.logger.warn(String(error));
  }
  return { outcome: "pass" };
}
