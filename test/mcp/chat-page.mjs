/** Runs in Chromium, as a chat app: shows a view in a sandboxed frame, through the SDK's own bridge. */
/* global window, document */
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

/** What the specification gives a view that asks for nothing. */
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
  "media-src 'self' data:; connect-src 'none'";

window.showView = async ({ html, input, result, capabilities }) => {
  await window.bridge?.close();
  const frame = Object.assign(document.createElement('iframe'), { title: 'View', sandbox: 'allow-scripts' });
  frame.style.cssText = 'display: block; width: 100%; border: 0';
  document.body.replaceChildren(frame);

  const hostContext = { theme: 'light', timeZone: 'Europe/Prague' };
  const bridge = new AppBridge(null, { name: 'test', version: '1' }, capabilities, { hostContext });
  bridge.oncalltool = (call) => window.callTool(call);
  bridge.onopenlink = ({ url }) => window.openLink(url);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace('<head>', `<head><meta http-equiv="Content-Security-Policy" content="${POLICY}">`);
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await (result ? bridge.sendToolResult(result) : bridge.sendToolCancelled({}));
  window.bridge = bridge;
};
