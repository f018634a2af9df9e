/** The guard: what the broker's books ever held. */

export function limitsHold({ limits: { maxTotalLots }, books: { rises } }, violation) {
  if (!maxTotalLots) return 0;
  for (const rise of rises)
    if (rise.lots > maxTotalLots) violation('The account held more lots than its limit', { maxTotalLots, ...rise });
  return rises.length;
}
