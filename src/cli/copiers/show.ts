/** A copier's settings, and its leader's positions beside each follower's copies. */
import type { ComparedCopy, ComparedFollower, ComparisonView } from '../../copier/compare/comparison.dto.js';
import type { Operator } from '../runtime/operator.js';
import { print, printable, table, tell, type OutputOptions } from '../runtime/output.js';
import { rewording, type Reword } from '../runtime/rewording.js';
import { copierText } from './settings-text.js';
import { onlyFollower, reachCopier, tellRemarks } from './settings.js';

type Holding = ComparedCopy['target'];

export async function show(operator: Operator, named: string, flags: OutputOptions & { follower?: string }) {
  const copier = await reachCopier(operator, named);
  const follower = await onlyFollower(operator, copier, flags.follower);
  const comparison = await operator.call('compare_copier', { copier: copier.id, follower });
  const { summary, leader, followers } = comparison;
  const differences = followers.flatMap(({ copies }) => copies.flatMap((copy) => copy.differences));
  const reword = await rewording(operator, [
    ...[comparison, ...followers].map((each) => each.summary),
    ...differences.map(({ message }) => message),
  ]);
  const sections = [
    copierText(copier),
    reword(summary),
    ...followers.map((each) => followerText(each, leader, reword)),
  ];
  print(flags, { ...copier, comparison }, sections.join('\n\n'));
  await tellRemarks(operator, [copier], flags);
  if (!flags.json && followers.some(({ alignable }) => alignable))
    tell('`fillgate copiers align` shows the orders that would bring them into line.');
}

function followerText(follower: ComparedFollower, leader: ComparisonView['leader'], reword: Reword): string {
  const { name, status, summary, copies, more } = follower;
  const ofLeader = ({ positions }: ComparedCopy) =>
    leader.positions.filter(({ position }) => positions.includes(position)).map(holdingText);
  const sideBySide = table(
    copies.map((copy, index) => ({ copy, row: index + 1 })),
    {
      '#': ({ row }) => row,
      SYMBOL: ({ copy }) => copy.symbol,
      'LEADER HOLDS': ({ copy }) => ofLeader(copy).join('; ') || 'nothing',
      'SHARE COPIED': ({ copy }) => lotsText(copy.target),
      'FOLLOWER HOLDS': ({ copy }) => (copy.held ? holdingText(copy.held) : 'cannot be read'),
    },
    '',
  );
  const reasons = copies.flatMap(({ differences }, index) =>
    differences.map(({ message }) => `#${index + 1}: ${reword(message)}`),
  );
  const rest = more > 0 ? `And ${more} more. Add --follower to see this one alone.` : '';
  // The summary would repeat the first of the reasons.
  const standing = status === 'differs' && reasons.length > 0 ? 'It differs from the leader.' : reword(summary);
  return [`${printable(name)}: ${standing}`, sideBySide, ...reasons, rest].filter(Boolean).join('\n');
}

const lotsText = ({ side, lots }: Holding) => (side ? `${side} ${lots}` : 'nothing');

function holdingText(holding: Holding): string {
  const { side, sl, tp } = holding;
  return [lotsText(holding), side && sl && `stop ${sl}`, side && tp && `target ${tp}`].filter(Boolean).join(', ');
}
