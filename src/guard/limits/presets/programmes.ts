/**
 * A programme is here only if both of its loss rules were read on the firm's own pages. Whatever else is second-hand,
 * inferred or unknown is named in its `unverified`.
 */
import type { Limits, WindowAction } from '../../../trading/limits.js';
import type { PhaseLimits, Preset } from './preset.js';

const AS_OF = '2026-12-29';
/** Closing takes time and slips, so a close that begins at the firm's floor ends below it. */
const BUFFER = { buffer_percent: 5 };

/** Midnight on a server that keeps UTC+2 in winter and UTC+3 in summer, and changes its clocks with New York. */
const SERVER_MIDNIGHT = { reset_time: '17:00', zone: 'America/New_York' };
const CLOCK_CHANGE_UNKNOWN =
  "The day begins at the server's midnight, and the dates on which its clocks change are unknown. New York's are assumed. " +
  "If they are Europe's, the reset is an hour early for some weeks in March and around the end of October: then set 00:00 in Europe/Athens.";
const PAYOUT_UNKNOWN =
  "That the maximum loss's floor stays after a payout is presumed. What a payout does to that day's floor is unknown.";
const BROAD_NEWS = 'News is taken to mean every high-impact event in your calendar.';

const staticLoss = (percent: number) => ({ percent, on_payout: 'keep', ...BUFFER }) as const;
const dailyLossOfInitial = (percent: number) => ({ percent, of: 'initial', basis: 'balance', ...BUFFER }) as const;
const aroundNews = (minutes: number, action: WindowAction): Limits => ({
  news: [{ impact: 'high', minutes_before: minutes, minutes_after: minutes, action }],
});

/** The first target is that of phase 1, and a second one that of phase 2. */
function phases(
  [first, second]: [number, number?],
  days: Limits['min_trading_days'],
  funded: Limits,
): Preset['phases'] {
  const challenge = (phase: '1' | '2', percent: number): PhaseLimits => ({
    phase,
    limits: { profit_target: { percent }, min_trading_days: days },
  });
  return [challenge('1', first), ...(second ? [challenge('2', second)] : []), { phase: 'funded', limits: funded }];
}

const FTMO = {
  firm: 'FTMO',
  asOf: AS_OF,
  sources: [
    'https://academy.ftmo.com/lesson/maximum-daily-loss',
    'https://academy.ftmo.com/?p=47',
    'https://ftmo.com/en/trading-objectives',
    'https://ftmo.com/en/faq/can-i-trade-news',
    'https://ftmo.com/en/faq/do-i-have-to-close-my-positions-overnight',
    'https://ftmo.com/en/forbidden-trading-practices',
  ],
  limits: {
    daily_loss: dailyLossOfInitial(5),
    max_drawdown: staticLoss(10),
    max_requests_per_day: 2000,
    reset_time: '00:00',
    zone: 'Europe/Prague',
  },
  unverified: [
    'The 2,000 requests a day, and the bans on gap entries and on opposite positions, are second-hand.',
    'Whether there is a least holding time, and what copying is allowed, is unknown.',
    PAYOUT_UNKNOWN,
  ],
  notEnforced: [
    'No opposite positions across accounts.',
    'In every phase, no entry into major news, or within 2 hours before a market closes for 2 hours or more.',
  ],
  cautions: [],
} satisfies Partial<Preset>;

const FTMO_PRESETS: Preset[] = [
  {
    ...FTMO,
    id: 'ftmo-2-step',
    name: 'FTMO 2-Step',
    // A stop or a target that is hit in the window is a breach too, so only a flat account keeps the rule.
    // The weekend's time is before the market's close even in the weeks when only America is on summer time.
    phases: phases([10, 5], { days: 4 }, { ...aroundNews(2, 'flatten'), flatten_before_weekend: '21:45' }),
    unverified: [...FTMO.unverified, `FTMO's own list of events is second-hand. ${BROAD_NEWS}`],
    notEnforced: [
      ...FTMO.notEnforced,
      'Funded: be flat for every market break of over 2 hours. Only the weekend is kept, from 21:45 in Prague, and some symbols close earlier.',
      "Funded: FTMO's list has crude inventories for oil, which a calendar may not rate as high impact.",
    ],
    cautions: [
      'Funded: positions are closed before news, since a stop or a target that is hit within 2 minutes of it is a breach.',
    ],
  },
  { ...FTMO, id: 'ftmo-2-step-swing', name: 'FTMO 2-Step Swing', phases: phases([10, 5], { days: 4 }, {}) },
];

function stellar(
  { id, name }: Pick<Preset, 'id' | 'name'>,
  rules: { daily: number; maximum: number; targets: [number, number?]; days: number },
): Preset {
  return {
    id,
    name,
    firm: 'FundedNext',
    asOf: AS_OF,
    sources: [
      'https://help.fundednext.com/en/articles/9941519',
      'https://help.fundednext.com/en/articles/8019811',
      'https://fundednext.com/general-rules/cfds/trading-objectives',
      'https://help.fundednext.com/en/articles/10701447',
      'https://help.fundednext.com/en/articles/8020351',
      'https://help.fundednext.com/en/articles/8019805',
    ],
    limits: {
      daily_loss: dailyLossOfInitial(rules.daily),
      max_drawdown: staticLoss(rules.maximum),
      min_hold_seconds: 30,
      max_entries_per_day: 200,
      max_requests_per_day: 2000,
      // Only a person knows whether both accounts are their own challenges, which is all that the firm allows.
      copy_in: false,
      copy_out: false,
      ...SERVER_MIDNIGHT,
    },
    phases: phases(rules.targets, { days: rules.days }, aroundNews(5, 'pull_orders')),
    unverified: [
      "The maximum loss rests on the firm's help pages and on second-hand copies together.",
      'The targets, the least number of days, the time of the reset and that weekends are allowed are second-hand.',
      'The 30 seconds of holding, and the 200 trades and 2,000 requests a day, are second-hand.',
      'What counts as a trading day is unknown. A day with an opening is assumed.',
      CLOCK_CHANGE_UNKNOWN,
      PAYOUT_UNKNOWN,
      BROAD_NEWS,
    ],
    notEnforced: [
      'Funded: of a close, a stop or a target within 5 minutes of news, only 40% of the profit counts.',
      'A trade that you close, or that reaches its stop or target, within 30 seconds is flagged.',
    ],
    cautions: [
      'Copying is allowed only between your own challenges, up to 300,000. It is banned on funded accounts, and so are cloud copiers. A person must confirm each follower.',
    ],
  };
}

const FUNDEDNEXT_PRESETS = [
  stellar(
    { id: 'fundednext-stellar-2-step', name: 'FundedNext Stellar 2-Step' },
    { daily: 5, maximum: 10, targets: [8, 5], days: 5 },
  ),
  stellar(
    { id: 'fundednext-stellar-1-step', name: 'FundedNext Stellar 1-Step' },
    { daily: 3, maximum: 6, targets: [10], days: 2 },
  ),
  stellar(
    { id: 'fundednext-stellar-lite', name: 'FundedNext Stellar Lite' },
    { daily: 4, maximum: 8, targets: [8, 4], days: 5 },
  ),
];

const THE5ERS_HIGH_STAKES: Preset = {
  id: 'the5ers-high-stakes',
  name: 'The5ers High Stakes',
  firm: 'The5ers',
  asOf: AS_OF,
  sources: [
    'https://help.the5ers.com/what-is-the-maximum-loss-and-the-maximum-daily-loss-in-the-high-stakes-program',
    'https://the5ers.com/frequently_questions/what-is-the-drawdown-rule-for-high-stakes',
    'https://the5ers.com/faqs/can-i-copy-my-own-trades',
  ],
  limits: {
    daily_loss: { percent: 5, of: 'opening', basis: 'higher', ...BUFFER },
    max_drawdown: staticLoss(10),
    ...aroundNews(2, 'pull_orders'),
    ...SERVER_MIDNIGHT,
  },
  phases: phases([10, 5], { days: 3, min_profit: { percent: 0.5 } }, {}),
  unverified: [
    'The targets, the 3 profitable days, the news rule, the rule on copying and that weekends are allowed are second-hand.',
    'Whether there is a least holding time or a limit on requests is unknown.',
    PAYOUT_UNKNOWN,
    "The firm goes by Forex Factory's red events. Your calendar must have them as high impact.",
  ],
  notEnforced: ['Copying is allowed only between your own accounts.'],
  cautions: ['The Classic variant has a first target of 8%. Override the profit target for it.'],
};

const ALPHA_SOURCES = [
  'https://help.alphacapitalgroup.uk/en/articles/9293522',
  'https://help.alphacapitalgroup.uk/en/articles/8786973',
  'https://help.alphacapitalgroup.uk/en/articles/6934236',
  'https://help.alphacapitalgroup.uk/en/articles/8447268',
];
const ALPHA_EVERY_PHASE = { min_hold_seconds: 120, ...SERVER_MIDNIGHT };
const ALPHA_BEST_DAY = { best_day: { percent: 40, of: 'net' } } as const;
const ALPHA_NEWS_EXITS = 'Funded: the profit of a close, a stop or a target within 5 minutes of news is removed.';

const ALPHA = {
  firm: 'Alpha Capital',
  asOf: AS_OF,
  unverified: [
    'The news rule, and the rules on copying and on EAs, are second-hand.',
    "The best day's 40% is second-hand, and holds for payouts on demand. What it is a share of is unknown: the net profit is assumed.",
    'Whether there is a limit on requests is unknown, and so is what counts as a trading day. A day with an opening is assumed.',
    `The firm's page has shown both UTC+2 and UTC+3. ${CLOCK_CHANGE_UNKNOWN}`,
    BROAD_NEWS,
  ],
  notEnforced: [
    'Trades must last over 2 minutes on average. Only the profit that exit plans take is held back.',
    'Copying is allowed only between your own accounts.',
  ],
  cautions: [
    'The firm is reported to ban EAs that open trades. An entry through Fillgate may count as one, so ask the firm first.',
  ],
} satisfies Partial<Preset>;

const ALPHA_TWO_STEP = {
  ...ALPHA,
  sources: [
    'https://help.alphacapitalgroup.uk/en/articles/6934210',
    'https://help.alphacapitalgroup.uk/en/articles/9789907',
    ...ALPHA_SOURCES,
  ],
  limits: {
    daily_loss: { percent: 5, of: 'opening', basis: 'balance', ...BUFFER },
    max_drawdown: staticLoss(10),
    ...ALPHA_EVERY_PHASE,
  },
} satisfies Partial<Preset>;

const ALPHA_PRESETS: Preset[] = [
  {
    ...ALPHA_TWO_STEP,
    id: 'alpha-swing',
    name: 'Alpha Swing',
    phases: phases([10, 5], { days: 3 }, { ...aroundNews(2, 'pull_orders'), ...ALPHA_BEST_DAY }),
    unverified: [...ALPHA.unverified, PAYOUT_UNKNOWN],
    cautions: [
      ...ALPHA.cautions,
      'Funded: the firm allows an entry within 2 minutes of news if it lasts 2 minutes. A stop could end it sooner, so it is barred.',
    ],
  },
  {
    ...ALPHA_TWO_STEP,
    id: 'alpha-pro-10',
    name: 'Alpha Pro 10%',
    phases: phases(
      [10, 5],
      { days: 3 },
      { ...aroundNews(5, 'pull_orders'), flatten_before_weekend: '15:45', ...ALPHA_BEST_DAY },
    ),
    unverified: [
      ...ALPHA.unverified,
      "The firm's page that gives the maximum loss, the targets and the days is headed Swing.",
      'The flat weekend is second-hand, and the news window used to be 2 minutes.',
      PAYOUT_UNKNOWN,
    ],
    notEnforced: [...ALPHA.notEnforced, ALPHA_NEWS_EXITS],
  },
  {
    ...ALPHA,
    id: 'alpha-one',
    name: 'Alpha One',
    sources: ['https://help.alphacapitalgroup.uk/en/articles/10097421', ...ALPHA_SOURCES],
    limits: {
      daily_loss: { percent: 4, of: 'opening', basis: 'higher', ...BUFFER },
      max_drawdown: { percent: 6, trailing: 'balance', lock_at_initial: true, on_payout: 'keep', ...BUFFER },
      ...ALPHA_EVERY_PHASE,
    },
    phases: phases([10], { days: 1 }, { ...aroundNews(5, 'pull_orders'), ...ALPHA_BEST_DAY }),
    unverified: [
      "That the daily 4% is of the higher of the day's opening balance and equity is inferred.",
      "That a locked floor stays after a payout is second-hand. What a payout does to one that still trails, and to that day's floor, is unknown.",
      'Whether positions may be held over a weekend is unknown.',
      ...ALPHA.unverified,
    ],
    notEnforced: [...ALPHA.notEnforced, ALPHA_NEWS_EXITS],
  },
];

export const PRESETS: readonly Preset[] = [
  ...FTMO_PRESETS,
  ...FUNDEDNEXT_PRESETS,
  THE5ERS_HIGH_STAKES,
  ...ALPHA_PRESETS,
];

/** Programmes that people ask for, and whose daily or maximum loss is known only second-hand. */
export const NOT_OFFERED = ['FTMO 1-Step', 'FundedNext Stellar Instant', 'FundingPips', 'E8'];
