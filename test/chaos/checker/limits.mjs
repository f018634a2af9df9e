/** P9: what the broker's books ever held. An order that fills after it was presumed lost comes on top of any limit. */

export function limitsHold({ limits: { maxTotalLots, maxRisk, floor }, books: { rises, risks } }, violation) {
  for (const rise of maxTotalLots ? rises : [])
    if (rise.lots - (rise.overdueLots ?? 0) > maxTotalLots + 1e-9)
      violation('The account held more lots than its limit', { maxTotalLots, ...rise });
  for (const risk of maxRisk ? risks : [])
    if (risk.ofOne > maxRisk) violation('One trade had more money at risk than its limit', { maxRisk, ...risk });
  for (const risk of floor ? risks : [])
    if (risk.worstBalance <= floor)
      violation('The stops would have taken the account to its floor', { floor, ...risk });
  return (maxTotalLots ? rises.length : 0) + (maxRisk || floor ? risks.length : 0);
}
