import { Refusal } from '../api/client';

/** For `catch`: shows a refusal at the field that its code is about. `fields` has the field's name by the code. */
export const atField =
  (fields: Record<string, string>) =>
  (error: unknown): never => {
    const field = error instanceof Refusal && fields[error.code ?? ''];
    if (!field) throw error;
    const problems = [{ field, message: error.message.replace(/\.$/, '') }];
    throw new Refusal(error.message, error.status, error.code, { problems });
  };

export const atPasswordOrCode = atField({ wrong_password: 'password', wrong_code: 'code', code_required: 'code' });
