import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts';
import { apiClient, bodyOf } from '../support/client.mjs';

export function newWallet(url) {
  const account = privateKeyToAccount(generatePrivateKey());
  const sign = async (purpose, address = account.address.toLowerCase()) => {
    const { message } = await bodyOf(apiClient(url).post('/v1/agent/challenge', { address, purpose }));
    return { message, signature: await account.signMessage({ message }) };
  };
  const signIn = async (purpose = 'session') => {
    const { sessionToken, key } = await bodyOf(apiClient(url).post(`/v1/agent/${purpose}`, await sign(purpose)));
    return sessionToken ?? key;
  };
  return { address: account.address, sign, signIn };
}
