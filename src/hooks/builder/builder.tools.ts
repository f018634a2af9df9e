import type { Manual } from '../../platform/api/endpoint.js';

export const BUILD_ALERT_MESSAGE: Manual = {
  name: 'build_alert_message',
  title: 'Build an alert message',
  description:
    'Writes the message for a TradingView alert on a hook of the fillgate format. With no arguments: a market buy of ' +
    'the chart\'s symbol. Values are numbers or placeholders such as "{{close}}". A message with `problems` would ' +
    'always be refused; pass `warnings` on. The person pastes `message` into the alert as it is, and sets an ' +
    "indicator's alert to once per bar close. For test_hook, fill every placeholder in a copy, {{timenow}} with the " +
    'UTC time now.',
  tool: { mark: 'read-only' },
};
