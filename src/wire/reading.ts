import { z } from "zod";

/** Requests are built with `z.strictObject` and readers with `z.object`, from one description of each shape. */
export type ObjectOf = <Shape extends z.ZodRawShape>(shape: Shape) => z.ZodObject<Shape>;

/** A block or response of a type that a newer Askwire wrote. */
export interface UnknownPart {
  type: string;
}

/** Reads an unknown `type` as `{type}`. A known type with a wrong shape still fails. */
export function orUnknown<Known extends z.ZodType>(known: Known, types: readonly string[]) {
  const unknownType = z.string().refine((type) => !types.includes(type), { abort: true });
  return z.union([known, z.object({ type: unknownType })]);
}

export const oneOfTypes = (types: readonly string[]) => `must be one of ${types.join(", ")}`;
