import { Alert, Input, Stack } from '@mantine/core';
import { useEffect, useState } from 'react';
import { counted } from '../../../src/wording/for-person';
import { at, type BodyOf, http, Refusal, type Schemas } from '../api/client';
import type { Fields } from '../ui/fields';
import { Action } from '../ui/form';
import { moment } from '../ui/format';
import { Hint } from '../ui/layout';

type Choices = Omit<BodyOf<'upload_news'>, 'file'>;
type Uploaded = Schemas['NewsUpload'];

const MAX_FILE_BYTES = 500_000;
const DATE_ORDERS = [
  { value: 'day_first', label: 'Day first: 01/02 is 1 February' },
  { value: 'month_first', label: 'Month first: 01/02 is 2 January' },
];

/** The zone and the order of a date are asked for only once the gateway finds that the file needs them. */
export function UploadCalendar({ workspace }: { workspace: string }) {
  const [file, setFile] = useState<File>();
  const [asked, setAsked] = useState<string[]>([]);
  const fields: Fields<Choices> = [
    {
      name: 'zone',
      label: "The file's time zone",
      hint: 'Such as New York, Europe/London or UTC+2.',
      when: () => asked.includes('zone'),
    },
    { name: 'date_order', label: "The file's dates", options: DATE_ORDERS, when: () => asked.includes('date_order') },
    {
      name: 'complete_until',
      label: 'Complete until',
      kind: 'datetime-local',
      hint: "Left empty, it is the end of the day of the file's last event.",
    },
    { name: 'replace', label: 'Remove the events of earlier uploads', kind: 'switch' },
  ];
  const send = async (choices: Choices) => {
    if (!file || file.size > MAX_FILE_BYTES) throw new Error('Choose a file of at most 500 KB.');
    const body = { ...choices, file: await file.text() };
    return http
      .POST('/v1/workspaces/{workspace}/news/uploads', { ...at({ workspace }), body })
      .catch((error: unknown) => {
        const problems = error instanceof Refusal ? (error.details.problems ?? []) : [];
        setAsked([...asked, ...problems.map(({ field }) => field)]);
        throw error;
      });
  };
  return (
    <Action<Choices, Uploaded>
      label="Upload calendar"
      verb="Upload"
      needs="manage"
      fields={fields}
      disabled={!file}
      send={send}
      result={showUploaded}
    >
      <FileChooser onChange={setFile} onReset={setAsked} />
    </Action>
  );
}

function FileChooser(props: { onChange: (file?: File) => void; onReset: (asked: string[]) => void }) {
  const { onChange, onReset } = props;
  // A dialog that is opened again starts empty.
  useEffect(() => {
    onChange(undefined);
    onReset([]);
  }, [onChange, onReset]);
  return (
    <Input.Wrapper label="File" description="CSV with the columns date, time, currency, impact and title, or JSON.">
      <Input
        type="file"
        accept=".csv,.tsv,.txt,.json"
        mt={4}
        styles={{ input: { alignContent: 'center', lineHeight: 'normal' } }}
        onChange={({ target }) => onChange(target.files?.[0])}
      />
    </Input.Wrapper>
  );
}

function showUploaded({ added, unchanged, removed, past, without_time, first, last, complete_until }: Uploaded) {
  return (
    <Stack gap="sm">
      <Hint>{`${counted(added, 'event')} added, ${unchanged} unchanged, ${removed} removed, ${past} too old to keep.`}</Hint>
      <Hint>{`In your time, the first is on ${moment(first)} and the last on ${moment(last)}.`}</Hint>
      {without_time > 0 && (
        <Alert color="yellow">{`${counted(without_time, 'event')} without a time will count for the whole day.`}</Alert>
      )}
      {complete_until ? (
        <Hint>{`The calendar is complete until ${moment(complete_until)}.`}</Hint>
      ) : (
        <Alert color="yellow">The calendar is still out of date, since the file does not cover today.</Alert>
      )}
    </Stack>
  );
}
