/**
 * A server that makes the round trips and commits of an order, an alert or a sweep, and does nothing else. It has no
 * framework, checks nothing and stores one short row. With ROLE=host it stands for a host: it syncs a line, and answers.
 */
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createServer } from 'node:http';
import { Redis } from 'ioredis';
import { createPool } from 'mysql2/promise';
import { WebSocket, WebSocketServer } from 'ws';

const { ROLE, PORT, HOST_PORT, DATABASE_URL, REDIS_URL } = process.env;

async function serveAsHost() {
  const journal = await open('bare-journal', 'a');
  const server = new WebSocketServer({ host: '127.0.0.1', port: Number(HOST_PORT) });
  server.on('connection', (socket) =>
    socket.on('message', async (line) => {
      writeSync(journal.fd, line);
      await journal.datasync();
      socket.send(line);
    }),
  );
  await once(server, 'listening');
}

async function serveAsGateway() {
  const [db, redis, host] = [
    createPool(DATABASE_URL),
    new Redis(REDIS_URL),
    new WebSocket(`ws://127.0.0.1:${HOST_PORT}`),
  ];
  await once(host, 'open');
  await db.query('CREATE TABLE bench_bare (id int AUTO_INCREMENT PRIMARY KEY, stage int)');

  const read = (on = db, lock = '') => on.query(`SELECT * FROM bench_bare WHERE id = 1 ${lock}`);
  const insert = async (on = db) => (await on.query('INSERT INTO bench_bare SET stage = 0'))[0].insertId;
  const move = (id) => db.query('UPDATE bench_bare SET stage = stage + 1 WHERE id = ?', [id]);
  const send = () => (host.send('order'), once(host, 'message'));
  const routes = {
    async '/order'() {
      await read();
      await read();
      const id = await insert();
      await redis.lpush('bare', id);
      await redis.rpop('bare');
      await move(id);
      await send();
      await move(id);
    },
    async '/alert'() {
      const connection = await db.getConnection();
      await connection.beginTransaction();
      await read(connection, 'FOR UPDATE');
      await Promise.all([read(connection), redis.incr('quota')]);
      await insert(connection);
      await insert(connection);
      await connection.commit();
      connection.release();
    },
    async '/sweep'() {
      const [{ insertId }] = await db.query('INSERT INTO bench_bare (stage) VALUES ?', [Array(100).fill([0])]);
      const outcomes = [];
      for (let id = insertId; id < insertId + 100; id++) {
        await move(id);
        await send();
        outcomes.push(move(id));
      }
      await Promise.all(outcomes);
    },
  };
  const server = createServer((request, response) => routes[request.resume().url]().then(() => response.end('{}')));
  await once(server.listen(Number(PORT), '127.0.0.1'), 'listening');
}

await (ROLE === 'host' ? serveAsHost() : serveAsGateway());
console.log('listening');
