/** The contracts that the paper broker lists. */
import Big from 'big.js';
import { RelayedSymbol, type PaperSettings } from '../../protocol/paper.js';

/** MT5's numbers for the ways of computing margin that these contracts use. */
export const CALC_MODES = { forex: 0, cfd: 2, cfd_leverage: 4 } as const;

export interface Contract {
  /** The symbol's name without the account's suffix. */
  code: string;
  description: string;
  group: string;
  calcMode: keyof typeof CALC_MODES;
  baseCurrency: string;
  profitCurrency: string;
  marginCurrency: string;
  contractSize: number;
  /** Replaces `contractSize` when computing the margin of hedged lots. */
  hedgedContractSize: number;
  marginRate: number;
  digits: number;
  tickPoints: number;
  spreadPoints: number;
  stopsLevelPoints: number;
  /** The volume step is one lot divided by this. */
  stepsPerLot: number;
  /** The least volume, if that is more than one step. */
  minSteps?: number;
  maxLots: number;
  /** The price around which the random walk stays. */
  usualPrice: number;
  yearlyVolatility: number;
}

/** A contract as one account sees it. */
export interface PaperInstrument extends Contract {
  name: string;
  freezeLevelPoints: number;
}

function forex(code: string, description: string, usualPrice: number, spreadPoints: number): Contract {
  const [baseCurrency, profitCurrency] = [code.slice(0, 3), code.slice(3)];
  return {
    code,
    description,
    group: 'Forex',
    calcMode: 'forex',
    baseCurrency,
    profitCurrency,
    marginCurrency: baseCurrency,
    contractSize: 100_000,
    hedgedContractSize: 100_000,
    marginRate: 1,
    digits: profitCurrency === 'JPY' ? 3 : 5,
    tickPoints: 1,
    spreadPoints,
    stopsLevelPoints: 20,
    stepsPerLot: 100,
    maxLots: 100,
    usualPrice,
    yearlyVolatility: 0.07,
  };
}

const DOLLAR_CFD = { profitCurrency: 'USD', marginCurrency: 'USD', digits: 2, maxLots: 100 };

export const CONTRACTS: readonly Contract[] = [
  forex('EURUSD', 'Euro vs US Dollar', 1.1, 10),
  forex('GBPUSD', 'Pound Sterling vs US Dollar', 1.25, 12),
  forex('USDJPY', 'US Dollar vs Japanese Yen', 150, 12),
  forex('USDCHF', 'US Dollar vs Swiss Franc', 0.95, 14),
  forex('EURGBP', 'Euro vs Pound Sterling', 0.85, 14),
  forex('EURJPY', 'Euro vs Japanese Yen', 165, 18),
  {
    ...DOLLAR_CFD,
    code: 'XAUUSD',
    description: 'Gold vs US Dollar',
    group: 'Metals',
    calcMode: 'cfd_leverage',
    baseCurrency: 'XAU',
    contractSize: 100,
    hedgedContractSize: 100,
    marginRate: 1,
    tickPoints: 1,
    spreadPoints: 20,
    stopsLevelPoints: 20,
    stepsPerLot: 100,
    usualPrice: 2400,
    yearlyVolatility: 0.14,
  },
  {
    ...DOLLAR_CFD,
    code: 'US500',
    description: 'US 500 Index',
    group: 'Indices',
    calcMode: 'cfd',
    baseCurrency: 'USD',
    contractSize: 10,
    hedgedContractSize: 10,
    marginRate: 0.05,
    tickPoints: 25,
    spreadPoints: 50,
    stopsLevelPoints: 50,
    stepsPerLot: 10,
    usualPrice: 5000,
    yearlyVolatility: 0.15,
  },
  {
    ...DOLLAR_CFD,
    code: 'BTCUSD',
    description: 'Bitcoin vs US Dollar',
    group: 'Crypto',
    calcMode: 'cfd',
    baseCurrency: 'BTC',
    contractSize: 1,
    hedgedContractSize: 1,
    marginRate: 0.01,
    tickPoints: 1,
    spreadPoints: 500,
    stopsLevelPoints: 100,
    stepsPerLot: 100,
    usualPrice: 60_000,
    yearlyVolatility: 0.4,
  },
];

/** A contract for another account's symbol. Its margin is its value over the leverage, whatever that broker asks. */
function relayedContract(symbol: RelayedSymbol): Contract {
  const { name, description, digits, contract_size: contractSize, volume_step: step } = symbol;
  return {
    code: name,
    description,
    group: 'Followed',
    calcMode: 'cfd_leverage',
    digits,
    marginRate: 1,
    baseCurrency: symbol.currency_base,
    profitCurrency: symbol.currency_profit,
    marginCurrency: symbol.currency_margin,
    contractSize,
    hedgedContractSize: contractSize,
    stopsLevelPoints: symbol.stops_level,
    maxLots: symbol.volume_max,
    tickPoints: Big(symbol.tick_size).div(symbol.point).round().toNumber(),
    stepsPerLot: Big(1).div(step).toNumber(),
    minSteps: Big(symbol.volume_min).div(step).round().toNumber(),
    // Only a random walk uses these, and a relayed symbol has none.
    spreadPoints: 0,
    usualPrice: 0,
    yearlyVolatility: 0,
  };
}

export function listInstruments(settings: PaperSettings): PaperInstrument[] {
  const scaled = (size: number) =>
    Big(size)
      .times(settings.contract_scale ?? 1)
      .toNumber();
  return (settings.feed?.symbols.map(relayedContract) ?? CONTRACTS).map((contract) => ({
    ...contract,
    name: contract.code + (settings.symbol_suffix ?? ''),
    contractSize: scaled(contract.contractSize),
    hedgedContractSize: scaled(contract.hedgedContractSize),
    stopsLevelPoints: settings.stops_level ?? contract.stopsLevelPoints,
    freezeLevelPoints: settings.freeze_level ?? 0,
  }));
}
