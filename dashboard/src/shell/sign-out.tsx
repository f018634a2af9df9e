import { Modal } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { http, isSignedOut } from '../api/client';
import { Failure } from '../ui/failure';

async function endSession(): Promise<void> {
  await http.DELETE('/v1/session').catch((error: unknown) => {
    // The session has ended already, as when the answer to the first try was lost.
    if (!isSignedOut(error)) throw error;
  });
}

/** The page is left only once the session has ended. Someone at a shared computer must learn it if it has not. */
export function SignOut({ button }: { button: (props: { onClick: () => void; disabled: boolean }) => ReactNode }) {
  const call = useMutation({ mutationFn: endSession, onSuccess: () => location.assign('/app/') });
  return (
    <>
      {button({ onClick: () => call.mutate(), disabled: call.isPending || call.isSuccess })}
      <Modal opened={call.isError} onClose={call.reset} title="You are still signed in">
        {call.error && <Failure error={call.error} retry={() => call.mutate()} />}
      </Modal>
    </>
  );
}
