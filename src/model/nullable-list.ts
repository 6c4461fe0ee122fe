import { type Static, type TSchema, type TUnsafe, Type } from '@sinclair/typebox';

/** Go programs write an empty list as null. */
export function nullableList<T extends TSchema>(item: T): TUnsafe<Static<T>[] | null> {
  return Type.Unsafe({ type: ['array', 'null'], items: item });
}
