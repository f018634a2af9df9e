/** Every endpoint's declaration, read off the classes in dist, so that no database is needed. */
export async function loadEndpoints() {
  await import('reflect-metadata');
  const { ApiModule, featuresFor } = await import('../../dist/gateway/gateway.module.js');
  const { ENDPOINT } = await import('../../dist/platform/api/endpoint.js');
  const features = featuresFor({ COMPETITIONS: true, WALLET_SIGN_IN: true });
  return [...new Set([...features, ...Reflect.getMetadata('imports', ApiModule)])]
    .flatMap((feature) => Reflect.getMetadata('controllers', feature) ?? [])
    .flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype).map((name) => prototype[name]))
    .map((method) => Reflect.getMetadata(ENDPOINT, method))
    .filter(Boolean);
}
