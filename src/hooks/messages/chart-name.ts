/** TradingView's names have no lower case, and a delayed feed is the same market. */
export function mapName(typed: string): string {
  return typed
    .trim()
    .toUpperCase()
    .replace(/(?:_DLY?)? ?: ?/, ':');
}
