import { addr, eip191Signer } from 'micro-eth-signer';
import { apiClient, bodyOf } from '../support/client.mjs';

export function newWallet(url) {
  const account = addr.random();
  const sign = async (purpose, address = account.address.toLowerCase()) => {
    const { message } = await bodyOf(apiClient(url).post('/v1/agent/challenge', { address, purpose }));
    return { message, signature: eip191Signer.sign(message, account.privateKey) };
  };
  const signIn = async (purpose = 'session') => {
    const { sessionToken, key } = await bodyOf(apiClient(url).post(`/v1/agent/${purpose}`, await sign(purpose)));
    return sessionToken ?? key;
  };
  return { address: account.address, sign, signIn };
}
