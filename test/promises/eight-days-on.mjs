/** Preloaded into a gateway, this puts its clock a day past retention. */
const AHEAD_MS = 8 * 86_400_000;
const realNow = Date.now;

Date.now = () => realNow() + AHEAD_MS;
globalThis.Date = new Proxy(Date, {
  construct: (target, given, subclass) => Reflect.construct(target, given.length > 0 ? given : [Date.now()], subclass),
});
