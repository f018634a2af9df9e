/** Loaded into a gateway, it leads every outgoing HTTPS call to a stand-in on loopback, with no name looked up. */
import { Agent } from 'node:https';
import { connect } from 'node:tls';

Agent.prototype.createConnection = () => connect({ host: '127.0.0.1', port: Number(process.env.STAND_IN_PORT) });
