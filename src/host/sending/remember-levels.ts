import type { SendOutcome } from '../../protocol/send.js';
import { classifyRetcode, RETCODE } from '../../trading/retcodes.js';
import { sideOf } from '../../trading/vocabulary.js';
import { isFill } from './fills.js';
import type { Prepared } from './prepare.js';
import type { TerminalRun } from './terminal-run.js';

/** Notes what the broker's answer says about levels, for the requests that follow it. */
export function rememberLevels(run: TerminalRun, prepared: Prepared, outcome: SendOutcome): void {
  if (outcome.kind !== 'answered') return;
  const { sent, affected, netting, hasLegalLevels } = prepared;
  const { result, shown } = outcome;

  if (hasLegalLevels && isFill(prepared, result)) run.refusedLevels.forget(sent.symbol);
  if (result.retcode === RETCODE.INVALID_STOPS) {
    if (hasLegalLevels) run.refusedLevels.noteRejection(sent.symbol);
    // It refuses levels on a position too, so it was their distance that it did not like.
    else if (sent.action === 'sltp') run.refusedLevels.forget(sent.symbol);
  } else if (sent.action === 'sltp') {
    if (affected && classifyRetcode(result.retcode) === 'done') run.levels.noteChange(affected, sent);
  } else if (netting && isFill(prepared, result) && !shown) {
    const { symbol, type, volume, sl, tp } = sent;
    run.levels.noteFill(symbol, { type: sideOf(type), volume: result.volume || volume, sl, tp }, affected);
  }
}
