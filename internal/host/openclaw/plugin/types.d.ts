// The parts of OpenClaw's plugin API, and of the binary's protocol, that index.js uses.

export interface HookEvent {
  toolName?: string;
  toolCallId?: string;
  reason?: string;
  [other: string]: unknown;
}

export interface Context {
  agentId?: string;
  sessionKey?: string;
  runId?: string;
  workspaceDir?: string;
  trigger?: string;
  inputProvenance?: { kind: string };
  channelId?: string;
  accountId?: string;
  senderId?: string;
  [other: string]: unknown;
}

interface ApprovalRoute {
  execApprovals?: { target?: string };
}

export interface Config {
  commands?: { ownerAllowFrom?: (string | number)[] };
  channels?: Record<string, (ApprovalRoute & { accounts?: Record<string, ApprovalRoute | undefined> }) | undefined>;
}

interface CommandContext {
  args?: string;
  agentId?: string;
  sessionKey?: string;
  senderIsOwner?: boolean;
  channel: string;
}

export interface Api {
  on(hook: string, handler: (event: HookEvent, ctx: Context) => unknown, options?: { priority: number }): void;
  registerCommand(command: { handler(ctx: CommandContext): Promise<{ text?: string }>; [other: string]: unknown }): void;
  registerGatewayMethod(name: string, handler: (call: { params: { agents?: string[] }; respond(ok: boolean, result: unknown): void }) => unknown, options: object): void;
  registerTool(factory: (ctx: Context) => object | null, options: object): void;
  logger: { warn(text: string): void };
  runtime: {
    config: { current(): Config };
    channel: { outbound: { loadAdapter(channel: string): Promise<{ sendText(message: object): Promise<unknown> }> } };
    agent: {
      resolveAgentWorkspaceDir(config: Config, agentId: string): string;
      session: { getSessionEntry(key: { agentId: string; sessionKey: string }): { chatType?: string; spawnedBy?: string } | undefined };
    };
  };
}

export interface Session {
  key: string;
  spawned: boolean;
  chatType?: string;
  guardedAs?: string;
}

export interface Turn {
  workspaceDir?: string;
  trigger?: string;
  provenance?: string;
}

/** Message and Answer mirror the Go types of the same names. */
export interface Message {
  hook: string;
  event: HookEvent;
  ctx: Context;
  session: Session;
  turn: Turn;
  workspace: string;
  owners: string[];
  receivedAt?: number;
  shownIn?: string;
  approvals?: unknown[];
}

export interface Answer {
  block?: boolean;
  blockReason?: string;
  requireApproval?: object;
  ticket?: string;
  watch?: boolean;
  toolResult?: string;
  notice?: { channel: string; to: string; accountId?: string; text: string };
  isReply?: boolean;
  resolve?: { approvalId: string; decision: string };
  text?: string;
}

export interface Shared {
  /** By run id. */
  turns: Map<string, Turn>;
  /** The calls that were let through, by id, each with the plan tool's result. */
  running: Map<string, string>;
  /** The ids of the calls whose question is open. */
  asking: Set<string>;
  /** Events not yet delivered, by conversation. */
  queues: Map<string, { backlog: Message[]; flushing: Promise<void> }>;
}
