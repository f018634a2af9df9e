/** Preloaded into a process, this moves its clock by CLOCK_SHIFT_MS. */
const shiftMs = Number(process.env.CLOCK_SHIFT_MS);
const realNow = Date.now;

Date.now = () => realNow() + shiftMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, given, subclass) => Reflect.construct(target, given.length > 0 ? given : [Date.now()], subclass),
});
