import * as Effect from "effect/Effect";
import * as ParseResult from "effect/ParseResult";
import type * as Schema from "effect/Schema";
import { BadPayload } from "../model/errors.js";

/** Decodes a payload, or part of one. The failure names the field but never quotes it: it may be huge or secret. */
export const decodePayload = <A, I>(schema: Schema.Schema<A, I>, payload: unknown): Effect.Effect<A, BadPayload> =>
  Effect.mapError(ParseResult.decodeUnknown(schema)(payload), (issue) => {
    const field = ParseResult.ArrayFormatter.formatIssueSync(issue)[0]?.path.join(".");
    return new BadPayload({ problem: field ? `"${field}" is missing or wrong` : "it is not a JSON object" });
  });
