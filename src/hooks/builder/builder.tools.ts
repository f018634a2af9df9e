import type { Manual } from '../../platform/api/endpoint.js';

export const BUILD_ALERT_MESSAGE: Manual = {
  name: 'build_alert_message',
  title: 'Build an alert message',
  description:
    "Writes a TradingView alert's `message`, for the person to paste as it is (an indicator's alert: once per bar " +
    "close). With no arguments: a market buy of the chart's symbol. Values are numbers or placeholders such as " +
    '"{{close}}". One with `problems` would always be refused; pass `warnings` on.',
  tool: { mark: 'read-only', toolsets: ['hooks'] },
};
