/**
 * A view's end of the MCP Apps protocol: JSON-RPC with the chat app, by `postMessage`. The SDK gives only the types.
 * Its own client would make each document ten times as large, and a chat keeps a live copy for every call.
 */
import type {
  McpUiHostCapabilities,
  McpUiHostContext,
  McpUiInitializeRequest,
  McpUiInitializeResult,
  McpUiOpenLinkResult,
  McpUiToolInputNotification,
  McpUiToolResultNotification,
} from '@modelcontextprotocol/ext-apps';
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import type { Schemas } from '../api/client';

type ToolResult = McpUiToolResultNotification['params'];

export interface Envelope {
  status: number;
  body: unknown;
}

/** All that a view calls. A server cannot tell a click from a script, so a view only reads. */
interface ReadTools {
  get_candles: Schemas['CandleView'][];
  get_instruction: Schemas['Instruction'];
}

interface Listeners {
  onInput: (input: Record<string, unknown>) => void;
  /** Without an envelope if the call was cancelled, or the app did not pass its result on. */
  onResult: (envelope: Envelope | undefined) => void;
  onContext: () => void;
}

const CALL_TIMEOUT_MS = 60_000;

const rpc = new JSONRPCServerAndClient(
  new JSONRPCServer(),
  new JSONRPCClient((message) => window.parent.postMessage(message, '*')),
);

export const host: { can: McpUiHostCapabilities; context: McpUiHostContext } = { can: {}, context: {} };

export async function connect({ onInput, onResult, onContext }: Listeners): Promise<void> {
  const adopt = (changes: McpUiHostContext) => {
    host.context = { ...host.context, ...changes };
    applyLook(host.context);
    onContext();
  };
  rpc.addMethod('ui/notifications/tool-input', (input: McpUiToolInputNotification['params']) =>
    onInput(input.arguments ?? {}),
  );
  rpc.addMethod('ui/notifications/tool-result', (result: ToolResult) => onResult(envelopeOf(result)));
  rpc.addMethod('ui/notifications/tool-cancelled', () => onResult(undefined));
  rpc.addMethod('ui/notifications/host-context-changed', adopt);
  for (const method of ['ping', 'ui/resource-teardown']) rpc.addMethod(method, () => ({}));
  window.addEventListener('message', ({ source, data }: MessageEvent<{ jsonrpc?: unknown } | null>) => {
    if (source === window.parent && data?.jsonrpc === '2.0') void rpc.receiveAndSend(data);
  });

  const hello: McpUiInitializeRequest['params'] = {
    appInfo: { name: 'fillgate', version: '1' },
    appCapabilities: {},
    protocolVersion: '2026-01-26',
  };
  const { hostCapabilities, hostContext } = (await rpc.request('ui/initialize', hello)) as McpUiInitializeResult;
  host.can = hostCapabilities;
  adopt(hostContext);
  rpc.notify('ui/notifications/initialized', {});
  // The app makes the frame as high as it is told, so nothing scrolls inside.
  new ResizeObserver(() => {
    rpc.notify('ui/notifications/size-changed', { height: Math.ceil(document.body.getBoundingClientRect().height) });
  }).observe(document.body);
}

/** Undefined if the app does not pass the call on, or Fillgate refuses it. */
export async function read<Name extends keyof ReadTools>(
  name: Name,
  input: Record<string, unknown>,
): Promise<ReadTools[Name] | undefined> {
  if (!host.can.serverTools) return undefined;
  const result = await ask<ToolResult>('tools/call', { name, arguments: input });
  const envelope = result && envelopeOf(result);
  return envelope && envelope.status < 400 ? (envelope.body as ReadTools[Name]) : undefined;
}

/** Whether the app opened it. */
export async function openLink(url: string): Promise<boolean> {
  const result = await ask<McpUiOpenLinkResult>('ui/open-link', { url });
  return result !== undefined && !result.isError;
}

function ask<Result>(method: string, params: object): PromiseLike<Result | undefined> {
  return rpc
    .timeout(CALL_TIMEOUT_MS)
    .request(method, params)
    .then(
      (result) => result as Result,
      () => undefined,
    );
}

/** Some apps pass on only the text, which holds the same JSON. */
function envelopeOf({ structuredContent, content }: Partial<ToolResult>): Envelope | undefined {
  const [first] = content ?? [];
  try {
    const given: unknown = structuredContent ?? (first?.type === 'text' && JSON.parse(first.text));
    return given instanceof Object && 'status' in given && 'body' in given ? (given as Envelope) : undefined;
  } catch {
    return undefined;
  }
}

/** The app's fonts are not loaded, since they come from outside. Its font stacks have fallbacks. */
function applyLook({ theme, styles, safeAreaInsets: insets }: McpUiHostContext): void {
  const { style } = document.documentElement;
  style.cssText = '';
  if (theme) style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) if (value) style.setProperty(name, value);
  if (insets) style.setProperty('--insets', `${insets.top}px ${insets.right}px ${insets.bottom}px ${insets.left}px`);
}
