// Hands the guarded agents' events to `oasis hook openclaw` and applies the answers.
// Every decision is the binary's.
import { execFile } from "node:child_process";
import { resolveApprovalOverGateway } from "openclaw/plugin-sdk/approval-gateway-runtime";
import { createOperatorApprovalsGatewayClient } from "openclaw/plugin-sdk/gateway-runtime";
import { getGlobalHookRunner } from "openclaw/plugin-sdk/plugin-runtime";
import settings from "./settings.js";

/** @import { Answer, Api, Context, HookEvent, Message, Session, Shared } from "./types.js" */

const TIMEOUT_MS = 10_000; // the host gives up after 15 s, without saying why
const PROBE = "oasis_probe";

// The host evaluates this module more than once, so its state lives on globalThis.
/** @type {Shared} */
const shared = (/** @type {Record<symbol, Shared>} */ (/** @type {unknown} */ (globalThis))[Symbol.for("oasis.v1")] ??= {
  turns: new Map(), running: new Map(), asking: new Set(), queues: new Map(),
});

/** @template T @param {Map<string, T>} map @param {string} key @param {T} value */
function remember(map, key, value) {
  map.set(key, value);
  if (map.size > 2000) map.delete(map.keys().next().value ?? "");
}

/** @param {Message} message @returns {Promise<Answer>} */
function hook(message) {
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(message);
    const options = { timeout: TIMEOUT_MS, killSignal: /** @type {const} */ ("SIGKILL") };
    const child = execFile(settings.binary, ["hook", "openclaw", "--home", settings.home], options, (error, stdout, stderr) => {
      if (error) return reject(new Error(stderr.trim().slice(0, 600) || (error.killed ? "timeout" : error.message)));
      try {
        resolve(JSON.parse(stdout));
      } catch (fault) {
        reject(fault);
      }
    });
    child.stdin?.on("error", () => {}).end(input); // the exit status tells the cause
  });
}

/** @param {unknown} error */
const repair = (error) => `${settings.repair} (${error instanceof Error ? error.message : String(error)})`;

/** @param {string | undefined} agentId */
const guards = (agentId = "main") => (settings.all ? !settings.except.includes(agentId) : settings.agents.includes(agentId));

/** @param {string | undefined} sessionKey */
const agentOf = (sessionKey) => /^agent:([^:]+):/.exec(sessionKey ?? "")?.[1];

/** Follows a subagent up to the conversation that started it. @param {Api} api @param {Context} ctx @returns {Session} */
function sessionOf(api, ctx) {
  let key = ctx.sessionKey ?? "";
  /** @type {Session} */
  const session = { key, spawned: false };
  for (let agentId = ctx.agentId ?? agentOf(key) ?? "main", depth = 0; depth < 32; depth++) {
    if (guards(agentId)) session.guardedAs = agentId;
    const entry = key ? api.runtime.agent.session.getSessionEntry({ agentId, sessionKey: key }) : undefined;
    session.chatType = entry?.chatType;
    if (!entry?.spawnedBy) break;
    session.key = key = entry.spawnedBy;
    session.spawned = true;
    agentId = agentOf(key) ?? agentId;
  }
  return session;
}

/** @param {Api} api @param {string} name @param {HookEvent} event @param {Context} ctx @returns {Message} */
function messageOf(api, name, event, ctx) {
  const config = api.runtime.config.current();
  const turn = shared.turns.get(ctx.runId ?? "") ?? {};
  const workspace = turn.workspaceDir ?? api.runtime.agent.resolveAgentWorkspaceDir(config, ctx.agentId ?? agentOf(ctx.sessionKey) ?? "main");
  return { hook: name, event, ctx, session: sessionOf(api, ctx), turn, workspace, owners: (config.commands?.ownerAllowFrom ?? []).map(String) };
}

/** @param {Api} api @param {Answer} answer */
async function notify(api, { notice }) {
  if (!notice) return;
  try {
    const adapter = await api.runtime.channel.outbound.loadAdapter(notice.channel);
    await adapter.sendText({ cfg: api.runtime.config.current(), to: notice.to, text: notice.text, accountId: notice.accountId });
  } catch (error) {
    api.logger.warn(`${notice.text} (${String(error)})`);
  }
}

/**
 * Delivers a conversation's events that the host does not wait for, in order. One
 * that fails stays queued, and none of that conversation's calls is decided before it.
 * @param {Api} api @param {string} key @param {Message} [message]
 */
function flush(api, key, message) {
  const queue = shared.queues.get(key) ?? { backlog: [], flushing: Promise.resolve() };
  if (message) {
    shared.queues.set(key, queue);
    queue.backlog.push(message);
  }
  const done = queue.flushing.then(async () => {
    for (; queue.backlog.length > 0; queue.backlog.shift()) {
      const next = queue.backlog[0];
      // A result that is too large to scan is reported as that, and does not hold the queue up.
      const unscanned = { ...next, event: { ...next.event, params: {}, result: undefined, unscanned: true } };
      void notify(api, await hook(next).catch((error) => (next.hook === "after_tool_call" ? hook(unscanned) : Promise.reject(error))));
    }
    if (shared.queues.get(key) === queue) shared.queues.delete(key);
  });
  queue.flushing = done.catch((error) => api.logger.warn(repair(error)));
  return done;
}

/** @param {Api} api @param {HookEvent} event @param {Context} ctx */
async function beforeToolCall(api, event, ctx) {
  const message = messageOf(api, "before_tool_call", event, ctx);
  if (!message.session.guardedAs) {
    // A guarded subagent inherits its sender even from an unguarded parent.
    if (event.toolName === "sessions_spawn") await hook(message).catch(() => {});
    return undefined;
  }
  await flush(api, message.session.key);
  const answer = await hook(message);
  void notify(api, answer);
  if (answer.block) return { block: true, blockReason: answer.blockReason };
  const id = event.toolCallId ?? "";
  if (!answer.requireApproval) {
    if (answer.watch) remember(shared.running, id, answer.toolResult ?? "");
    return undefined;
  }
  shared.asking.add(id);
  const onResolution = (/** @type {string} */ decision) => {
    shared.asking.delete(id);
    if (decision.startsWith("allow")) remember(shared.running, id, answer.toolResult ?? "");
    flush(api, message.session.key, { ...message, hook: "resolution", event: { decision, ticket: answer.ticket } }).catch(() => {});
  };
  return { requireApproval: { ...answer.requireApproval, onResolution } };
}

/** @param {Api} api */
async function pendingApprovals(api) {
  const ready = Promise.withResolvers();
  const config = api.runtime.config.current();
  const client = await createOperatorApprovalsGatewayClient({ config, clientDisplayName: "OASIS", onHelloOk: ready.resolve, onConnectError: ready.reject });
  client.start();
  try {
    await ready.promise;
    return (await Promise.all(["plugin", "exec"].map((kind) => client.request(`${kind}.approval.list`, {})))).flat();
  } finally {
    client.stop();
  }
}

/** @param {Api} api @param {HookEvent} event @param {Context} ctx */
async function beforeDispatch(api, event, ctx) {
  if (shared.asking.size === 0) return undefined;
  const message = { ...messageOf(api, "before_dispatch", event, ctx), receivedAt: Date.now() };
  if (!(await hook(message)).isReply) return undefined;
  const cfg = api.runtime.config.current();
  const channel = cfg.channels?.[ctx.channelId ?? ""];
  const shownIn = channel?.accounts?.[ctx.accountId ?? ""]?.execApprovals?.target ?? channel?.execApprovals?.target;
  const { resolve, text } = await hook({ ...message, shownIn, approvals: await pendingApprovals(api) });
  if (resolve) {
    // With the sender given, the host checks for itself that it is an approver.
    await resolveApprovalOverGateway({ cfg, approvalKind: "plugin", ...resolve, channel: ctx.channelId, accountId: ctx.accountId, senderId: ctx.senderId });
  }
  return text ? { handled: true, text } : undefined;
}

/** Sends a probe through the gateway's own hook runner, as a real call would go. @param {string[]} agents */
async function status(agents) {
  /** @type {Record<string, string>} */
  const answers = {};
  for (const agentId of agents) {
    const result = await getGlobalHookRunner()?.runBeforeToolCall({ toolName: PROBE, params: {} }, { toolName: PROBE, agentId });
    answers[agentId] = result?.blockReason ?? "";
  }
  return { home: settings.home, answers };
}

export default {
  id: "oasis",
  /** @param {Api} api */
  register(api) {
    /** @param {string} name @param {HookEvent} event @param {Context} ctx */
    const observe = (name, event, ctx) => {
      const message = messageOf(api, name, event, ctx);
      return message.session.guardedAs ? flush(api, message.session.key, message).catch(() => {}) : undefined;
    };
    api.on("before_tool_call", (event, ctx) => beforeToolCall(api, event, ctx).catch((error) => ({ block: true, blockReason: repair(error) })), { priority: 1000 });
    api.on("after_tool_call", (event, ctx) => (shared.running.delete(event.toolCallId ?? "") ? observe("after_tool_call", event, ctx) : undefined));
    api.on("message_received", (event, ctx) => observe("message_received", event, ctx));
    api.on("before_reset", (_, ctx) => observe("before_reset", {}, ctx));
    api.on("session_end", (event, ctx) => observe("session_end", { reason: event.reason }, ctx));
    api.on("before_dispatch", (event, ctx) => beforeDispatch(api, event, ctx));
    api.on("before_prompt_build", async (_, ctx) => {
      remember(shared.turns, ctx.runId ?? "", { workspaceDir: ctx.workspaceDir, trigger: ctx.trigger, provenance: ctx.inputProvenance?.kind });
      const message = messageOf(api, "before_prompt_build", {}, ctx);
      const text = message.session.guardedAs && (await hook(message)).text;
      return text ? { appendSystemContext: text } : undefined;
    });

    api.registerCommand({
      name: "oasis", description: settings.commandHelp, acceptsArgs: true, requiredScopes: ["operator.admin"],
      handler: async ({ args, agentId, sessionKey, senderIsOwner, channel }) => {
        const message = messageOf(api, "command", { content: args }, { agentId, sessionKey, requester: { channel, senderIsOwner } });
        return { text: await flush(api, message.session.key).catch(() => {}).then(() => hook(message)).then((answer) => answer.text, repair) };
      },
    });
    api.registerGatewayMethod("oasis.status", async ({ params, respond }) => respond(true, await status(params.agents ?? [])), { scope: "operator.read" });
    api.registerTool(({ agentId, sessionKey }) => (guards(agentId) ? {
      name: "oasis_plan", label: "OASIS plan", catalogMode: "direct-only", ...settings.planTool,
      async execute(/** @type {string} */ toolCallId) {
        await flush(api, sessionKey ?? "");
        return { content: [{ type: "text", text: shared.running.get(toolCallId) ?? settings.repair }], details: {} };
      },
    } : null), { name: "oasis_plan" });
  },
};
