/** Requests that a person picks from their app's menu. Some apps show none, so nothing essential is only here. */
import { ProtocolError, ProtocolErrorCode, type GetPromptResult, type Prompt } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { line } from '../platform/api/fields.js';
import { validate } from '../platform/api/validate.js';
import { ApiError } from '../platform/errors.js';

interface Template {
  name: string;
  title: string;
  description: string;
  /** It is offered only to a credential that lists all of these. */
  tools: string[];
  input: z.ZodObject<Record<string, z.ZodString | z.ZodOptional<z.ZodString>>>;
  text: string;
}

const account = line(80).optional().describe("An account's name. Default: all.");

const TEMPLATES: readonly Template[] = [
  {
    name: 'briefing',
    title: 'What happened, and where I stand',
    description: 'Fills, fired triggers and trouble since a time, then each account as it is now.',
    tools: ['get_overview', 'list_notices'],
    input: z.strictObject({ since: line(64).optional().describe('Such as 12h, 3d or a time. Default: 24h.'), account }),
    text:
      'Call get_overview and list_notices. Tell me first what needs my attention, then what happened with each ' +
      'result, then where each account stands. Say so where a figure is stale or missing. Change nothing.',
  },
  {
    name: 'plan_trade',
    title: 'Plan a trade',
    description: 'Turns an idea into a sized trade with its exits, and shows it before anything is sent.',
    tools: ['get_overview', 'get_candles', 'open_trade'],
    input: z.strictObject({
      idea: line(500).describe("Such as: buy gold risking 0.5% with the stop under yesterday's low."),
      account: account.describe("An account's name."),
    }),
    text:
      'Plan the trade in `idea`. Call get_overview, take any level from the `figures` of get_candles, and try it ' +
      'with open_trade and `test` true. Ask me for a stop or a size that I left out. Show me the lots, the levels ' +
      'and the loss at the stop, and send it, under a new key, only when I agree.',
  },
  {
    name: 'review_risk',
    title: 'Review my open risk',
    description: 'Finds positions without a stop, and limits that are near.',
    tools: ['get_overview', 'manage_positions'],
    input: z.strictObject({ account }),
    text:
      'Call get_overview. List each position and order without a stop, the open risk beside the room to each limit, ' +
      'and the triggers that could add to it. Propose changes, and make them with manage_positions only when I agree.',
  },
  {
    name: 'review_trades',
    title: 'How was my week, and why?',
    description: "A period's result, the strategies and trades behind it, and what their notes say.",
    tools: ['get_performance', 'list_trades', 'get_trade'],
    input: z.strictObject({
      period: line(64).optional().describe('Such as yesterday or last month. Default: the last 7 days.'),
      account,
    }),
    text:
      'Review my trading in `period`, or else in the last 7 days. Call get_performance, in my time zone if you know ' +
      'it, and tell me the result after costs and which strategies, symbols and days made it. Find the largest wins ' +
      'and losses with list_trades, and read their notes, delays and slippage with get_trade. Keep currencies apart, ' +
      'pass on any `gaps`, and say so where there are too few trades to judge by. Change nothing.',
  },
  {
    name: 'set_up_alert',
    title: 'Set up a TradingView alert',
    description: 'Makes a hook and its message, and dry-runs it.',
    tools: ['list_accounts', 'create_hook', 'build_alert_message', 'test_hook'],
    input: z.strictObject({
      idea: line(500).describe('Such as: buy BTCUSD on my EMA cross, 1% risk, 25 pip stop.'),
      account: account.describe("An account's name."),
    }),
    text:
      'Set up the alert in `idea`. Find the account with list_accounts, then use create_hook, build_alert_message ' +
      'and test_hook. Give me the URL and the message to paste into TradingView, with any warnings.',
  },
];

const offered = (tools: readonly string[]) =>
  TEMPLATES.filter((each) => each.tools.every((tool) => tools.includes(tool)));

export function listPrompts(tools: readonly string[]): Prompt[] {
  return offered(tools).map(({ name, title, description, input }) => ({
    name,
    title,
    description,
    arguments: Object.entries(input.shape).map(([field, schema]) => ({
      name: field,
      description: schema.description,
      required: !(schema instanceof z.ZodOptional),
    })),
  }));
}

export function getPrompt(tools: readonly string[], name: string, given: Record<string, string>): GetPromptResult {
  const template = offered(tools).find((each) => each.name === name);
  if (!template) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'No prompt has this name. See prompts/list.');
  const details = readArguments(template, given);
  // As JSON, what the person typed cannot pass for a part of the template.
  const suffix = Object.keys(details).length > 0 ? `\n\nMy details, as JSON: ${JSON.stringify(details)}` : '';
  return { messages: [{ role: 'user', content: { type: 'text', text: template.text + suffix } }] };
}

/** An app sends a field that was left empty as an empty text, and a person may paste several lines. */
function readArguments({ input }: Template, given: Record<string, string>): object {
  const tidied = Object.entries(given).map(([field, text]) => [field, text.replace(/\s+/g, ' ').trim()] as const);
  try {
    return validate(input, Object.fromEntries(tidied.filter(([, text]) => text !== '')));
  } catch (error) {
    throw error instanceof ApiError ? new ProtocolError(ProtocolErrorCode.InvalidParams, error.message) : error;
  }
}
