import { Injectable, SetMetadata } from '@nestjs/common';
import { DiscoveryService, MetadataScanner } from '@nestjs/core';

/**
 * A place where a module calls code of modules that it cannot import. They mark a method with the point's decorator,
 * which the compiler holds to `Method`, and the module finds the marked methods at boot through `Extensions`.
 */
export interface ExtensionPoint<Method, Options, Provider = object> {
  (
    options: Options,
  ): <Given extends Method>(target: Provider, key: string, descriptor: TypedPropertyDescriptor<Given>) => void;
  key: symbol;
}

/** The type of the methods that an extension point takes. */
export type MethodOf<Point> = Point extends ExtensionPoint<infer Method, void> ? Method : never;

interface Extension<Method, Options, Provider = object> {
  options: Options;
  /** Bound to its provider. */
  run: Method;
  provider: Provider;
}

export function extensionPoint<Method, Options = void, Provider extends object = object>(
  name: string,
): ExtensionPoint<Method, Options, Provider> {
  const key = Symbol(name);
  return Object.assign((options: Options) => SetMetadata(key, { options }), { key });
}

@Injectable()
export class Extensions {
  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
  ) {}

  /** Call it in `onModuleInit` or later, when every provider exists. */
  all<Method, Options, Provider>({
    key,
  }: ExtensionPoint<Method, Options, Provider>): Extension<Method, Options, Provider>[] {
    const providers = this.discovery.getProviders().map(({ instance }): unknown => instance);
    return [...new Set(providers)].flatMap((provider) => {
      if (typeof provider !== 'object' || provider === null) return [];
      const prototype = Object.getPrototypeOf(provider) as Record<string, (...args: never[]) => unknown> | null;
      return this.scanner.getAllMethodNames(prototype).flatMap((name) => {
        const method = prototype?.[name];
        const mark = method && (Reflect.getMetadata(key, method) as { options: Options } | undefined);
        return method && mark
          ? { options: mark.options, run: method.bind(provider) as Method, provider: provider as Provider }
          : [];
      });
    });
  }

  /** For a point that needs exactly one method. With none or several, the process does not start. */
  one<Method, Options>(point: ExtensionPoint<Method, Options>): Method {
    const [first, ...others] = this.all(point);
    if (first && others.length === 0) return first.run;
    throw new Error(`Exactly one method must be marked @${point.key.description ?? ''}.`);
  }
}
