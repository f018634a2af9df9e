import { Alert } from '@mantine/core';
import { useParams } from 'react-router';
import { api, at, http, Refusal, type BodyOf, type Schemas } from '../api/client';
import { asGrant, grantFields, TOOLSETS_FIELD } from '../settings/grants';
import type { Fields } from '../ui/fields';
import { Form } from '../ui/form';
import { Hint, Loaded } from '../ui/layout';
import { PublicPage } from './public-page';
import { SignedIn } from './sign-in';

type Grant = BodyOf<'give_consent'>['grants'][number];
type Toolsets = BodyOf<'give_consent'>['toolsets'];
/** A grant under each workspace's id, and the toolsets, which hold for all of them. */
type Choices = Record<`ws_${string}`, Partial<Grant>> & { toolsets?: Toolsets };

/** The gateway names a wrong field by its grant's place in the list, and the form by its workspace. */
const byWorkspace =
  (grants: Grant[]) =>
  (error: unknown): never => {
    if (!(error instanceof Refusal)) throw error;
    const problems = error.details.problems?.map(({ field, message }) => ({
      field: field.replace(/^grants\.(\d+)/, (path, index: string) => grants[Number(index)]?.workspace ?? path),
      message,
    }));
    throw new Refusal(error.message, error.status, error.code, { ...error.details, problems });
  };

export function Consent() {
  return <SignedIn>{(me) => <Question me={me} />}</SignedIn>;
}

function Question({ me }: { me: Schemas['Me'] }) {
  const here = at({ consent: useParams().consent ?? '' });
  const asked = api.useQuery('get', '/v1/consents/{consent}', here, { refetchInterval: false, staleTime: 'static' });
  const { data: accounts = [] } = api.useQuery('get', '/v1/accounts');
  const answering = {
    result: () => <Hint>Going back to the app. You can close this page afterwards.</Hint>,
    onDone: ({ redirect }: { redirect: string }) => location.assign(redirect),
  };
  const send = (grants: Grant[], toolsets?: Toolsets) =>
    http.POST('/v1/consents/{consent}', { ...here, body: { grants, toolsets } }).catch(byWorkspace(grants));

  const fieldsFor = ({ id, name, role }: Schemas['Workspace'], scopes: string[]) => {
    const offered = scopes.filter((scope) => role !== 'member' || scope === 'read');
    const own = accounts.filter(({ workspace }) => workspace === id);
    return grantFields(offered, own, `${id}.`).map((field, index) =>
      index === 0 ? { ...field, label: `In ${name}, it may` } : field,
    );
  };

  return (
    <PublicPage title={asked.data ? `Connect ${asked.data.app}?` : 'Connect an app'}>
      <Loaded query={asked}>
        {({ redirect_host, published_by, scopes }) => (
          <>
            <Alert color="blue">
              The access goes to <b className="wrap">{redirect_host}</b>.{' '}
              {published_by
                ? `The app's name is published by ${published_by}.`
                : 'The app has named itself, and nobody has checked that.'}{' '}
              Go on only if you have just asked that app to connect. It will act as {me.email}.
            </Alert>
            <Form<Choices, { redirect: string }>
              fields={
                [
                  ...me.workspaces.flatMap((workspace) => fieldsFor(workspace, scopes)),
                  TOOLSETS_FIELD,
                ] as Fields<Choices>
              }
              initial={Object.fromEntries(
                me.workspaces.map(({ id }) => [id, { scopes: scopes.filter((scope) => scope === 'read') }]),
              )}
              verb="Allow"
              send={({ toolsets, ...body }) => {
                const grants = Object.entries(body).map(([workspace, grant]) => ({
                  scopes: [],
                  ...asGrant(grant),
                  workspace,
                }));
                return grants.length > 0
                  ? send(grants, toolsets)
                  : Promise.reject(new Error('Tick what the app may do, or decline.'));
              }}
              {...answering}
            />
            <Form verb="Decline" color="gray" send={() => send([])} {...answering} />
          </>
        )}
      </Loaded>
    </PublicPage>
  );
}
