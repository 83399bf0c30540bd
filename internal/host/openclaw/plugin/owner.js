// The owner's side: plain answers to a question, /oasis, and the probe of `oasis doctor`.
import { resolveApprovalOverGateway } from "openclaw/plugin-sdk/approval-gateway-runtime";
import { createOperatorApprovalsGatewayClient } from "openclaw/plugin-sdk/gateway-runtime";
import { getGlobalHookRunner } from "openclaw/plugin-sdk/plugin-runtime";
import { flush, hook, messageOf, repair, shared } from "./bridge.js";
import settings from "./settings.js";

/** @import { Api, CommandContext, Context, HookEvent } from "./types.js" */

const PROBE = "oasis_probe";

/** @param {Api} api */
async function pendingApprovals(api) {
  const ready = Promise.withResolvers();
  const client = await createOperatorApprovalsGatewayClient({
    config: api.runtime.config.current(),
    clientDisplayName: "OASIS",
    onHelloOk: ready.resolve,
    onConnectError: ready.reject,
  });
  client.start();
  try {
    await ready.promise;
    return (await Promise.all(["plugin", "exec"].map((kind) => client.request(`${kind}.approval.list`, {})))).flat();
  } finally {
    client.stop();
  }
}

/** @param {Api} api @param {HookEvent} event @param {Context} ctx */
export async function beforeDispatch(api, event, ctx) {
  if (shared.asking.size === 0) return undefined;
  const message = { ...messageOf(api, "before_dispatch", event, ctx), receivedAt: Date.now() };
  if (!(await hook(message)).isReply) return undefined;
  const { channelId: channel, accountId, senderId } = ctx;
  const cfg = api.runtime.config.current();
  const route = cfg.channels?.[channel ?? ""];
  const shownIn = route?.accounts?.[accountId ?? ""]?.execApprovals?.target ?? route?.execApprovals?.target;
  const { resolve, text } = await hook({ ...message, shownIn, approvals: await pendingApprovals(api) });
  if (resolve) {
    // With the sender given, the host checks for itself that it is an approver.
    await resolveApprovalOverGateway({ cfg, approvalKind: "plugin", ...resolve, channel, accountId, senderId });
  }
  return text ? { handled: true, text } : undefined;
}

/** @param {Api} api @param {CommandContext} ctx */
export async function command(api, { args, from, agentId, sessionKey, senderIsOwner, channel }) {
  const ctx = { agentId, sessionKey, requester: { channel, senderIsOwner } };
  const message = messageOf(api, "command", { content: args, from }, ctx);
  await flush(api, message.session.key).catch(() => {}); // the command may be what repairs it
  return { text: await hook(message).then((answer) => answer.text, repair) };
}

/** Sends a probe through the gateway's own hook runner, as a real call would go. @param {string[]} agents */
export async function status(agents) {
  /** @type {Record<string, string>} */
  const answers = {};
  for (const agentId of agents) {
    const event = { toolName: PROBE, params: {} };
    const result = await getGlobalHookRunner()?.runBeforeToolCall(event, { toolName: PROBE, agentId });
    answers[agentId] = result?.blockReason ?? "";
  }
  return { home: settings.home, answers };
}
