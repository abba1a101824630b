// JSON as people save it: with a BOM, CRLF, comments or trailing commas, or empty.
import * as Either from "effect/Either";
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { BadSettings } from "./errors.js";
import { nestsTooDeep } from "./limits.js";

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;

const inWords = (error: ParseError): string =>
  printParseErrorCode(error.error)
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase();

export const parseSettingsFile = (file: string, text: string): Either.Either<Record<string, unknown>, BadSettings> => {
  if (nestsTooDeep(text)) return Either.left(new BadSettings({ file, problem: "nested too deeply" }));
  const errors: Array<ParseError> = [];
  // A space in place of the BOM keeps every offset right.
  const value: unknown = parse(text.replace(/^\uFEFF/, " "), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  const [error] = errors;
  if (error) {
    const problem = text.includes("\0") ? "not UTF-8 text" : `not valid JSON (${inWords(error)})`;
    return Either.left(new BadSettings({ file, line: lineAt(text, error.offset), problem }));
  }
  if (value === undefined) return Either.right({});
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? Either.right({ ...value })
    : Either.left(new BadSettings({ file, line: 1, problem: "expected a JSON object" }));
};
