import { Alert, Button, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import type { Cure } from '../../../src/wording/cures';
import { partsForPerson } from '../../../src/wording/for-person';
import { Refusal } from '../api/client';
import { Sentence } from './sentence';

/** Leads to where something can be put right. It is not shown on that page itself. */
export function CureButton({ cure }: { cure: Cure | null | undefined }) {
  const { pathname, search } = useLocation();
  if (!cure || cure.path === pathname || cure.path === pathname + search) return null;
  return (
    <Button component={Link} to={cure.path} variant="default">
      {cure.label}
    </Button>
  );
}

interface FailureProps {
  error: { message: string };
  color?: string;
  retry?: () => unknown;
  children?: ReactNode;
}

/** Why a call failed, with the button to its cure. */
export function Failure({ error, color = 'red', retry, children }: FailureProps) {
  const { facts, cure } = error instanceof Refusal ? error.details : {};
  // A message can be all advice for a program.
  const text = partsForPerson(error.message).length > 0 ? error.message : 'That could not be done.';
  return (
    <Alert color={color}>
      <Group justify="space-between" gap="xs">
        <span className="wrap">
          <Sentence text={text} facts={facts} /> {children}
        </span>
        <Group gap="xs" className="hidden-if-empty">
          <CureButton cure={cure} />
          {retry && (
            <Button variant="default" onClick={() => retry()}>
              Try again
            </Button>
          )}
        </Group>
      </Group>
    </Alert>
  );
}
