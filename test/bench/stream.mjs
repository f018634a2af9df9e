/** With 1,000 sockets open on 100 accounts: the time from a deal at the broker to its frame on the last of its sockets. */
import { openStream } from '../stream/socket.mjs';
import { atMost, latencies, percentile, post, residentMb, round } from './measure.mjs';
import { ORDER } from './orders.mjs';

const [ACCOUNTS, SOCKETS_EACH, DEALS] = [100, 10, 300];

export async function stream({ stack, floor, paperAccounts }) {
  const accounts = await paperAccounts(ACCOUNTS);
  const sockets = [];
  for (const { id } of accounts) {
    const opened = await Promise.all(Array.from({ length: SOCKETS_EACH }, () => openStream(stack.url, stack.key, id)));
    sockets.push(opened.map(({ socket }) => socket.removeAllListeners('message')));
  }

  const [delaysMs, floorsMs] = [[], []];
  for (let index = 0; index < DEALS; index++) {
    const arrivals = Promise.all(sockets[index % ACCOUNTS].map(nextDeal));
    await post(
      `${stack.url}/v1/accounts/${accounts[index % ACCOUNTS].id}/orders`,
      { authorization: `Bearer ${stack.key}` },
      ORDER,
    );
    delaysMs.push(Math.max(...(await arrivals)));
    if (index % 100 === 99) floorsMs.push((await latencies({ floor }, { blocks: 1, blockSize: 300 })).floor.medianMs);
  }
  const memoryMb = residentMb(stack.gateway.pid);
  for (const socket of sockets.flat()) socket.terminate();

  const [floorMs, medianMs] = [percentile(floorsMs, 0.5), percentile(delaysMs, 0.5)];
  return {
    figures: {
      'floor, median ms': round(floorMs),
      'deal to its sockets, median ms': round(medianMs),
      'deal to its sockets, p99 ms': round(percentile(delaysMs, 0.99)),
      'gateway, MB': round(memoryMb, 0),
    },
    targets: { 'deal to its sockets / floor': atMost(medianMs / floorMs, 5) },
  };
}

/** The paper broker stamps a deal with this machine's clock, cut to the millisecond. */
function nextDeal(socket) {
  return new Promise((resolve) => {
    socket.on('message', function listen(data) {
      if (!data.includes('"type":"deal"')) return;
      socket.off('message', listen);
      resolve(performance.timeOrigin + performance.now() - Date.parse(JSON.parse(data).deal.time_utc));
    });
  });
}
