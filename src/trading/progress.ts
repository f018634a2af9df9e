/** How far an account has come in its challenge. Each part is there only if its limit is set. */
export interface Progress {
  /** `profit` is closed, after costs, and without transfers. */
  profit_target?: { target: number; profit: number; left: number; reached: boolean };
  /** Under `min_profit`, today is in `done` only once it has ended. `today_counts` says whether it would if it ended now. */
  min_trading_days?: { required: number; done: number; today_counts: boolean; met: boolean };
  /** `share_percent` is null without a profit to share. `profit_needed` is what other days must add to meet the rule. */
  best_day?: { max_percent: number; profit: number; share_percent: number | null; met: boolean; profit_needed: number };
  /** `paused_until` is an ISO time. */
  pause_after_losses?: { limit: number; losses: number; paused_until: string | null };
  /** Once the target is reached: what is still to do, in sentences. */
  next_step?: string;
}
