import fc from "fast-check";
import { expect, test } from "vitest";
import { callRow, promptRow, rowsBefore } from "../../src/agents/claude-code/cut.js";
import { ancestry, callsOf, parseTranscript, refOf, resultsOf } from "../../src/agents/claude-code/transcript.js";
import { runs } from "./runs.js";

/** A turn: how many turns Claude Code's own rewind drops before it, and how many calls each of its replies makes. */
const turn = fc.record({
  dropped: fc.oneof(fc.constant(0), fc.nat(3)),
  replies: fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 3 }),
});

/** Writes turns as Claude Code does, and notes which prompts the chat held before each. */
const chats = fc.array(turn, { minLength: 1, maxLength: 8 }).map((turns) => {
  const lines: string[] = [];
  const add = (parentUuid: string | null, fields: object): string => {
    const uuid = `row-${lines.length}`;
    lines.push(JSON.stringify({ parentUuid, uuid, ...fields }), '{"type":"last-prompt"}');
    return uuid;
  };
  let held: Array<{ ref: string; end: string }> = [];
  const points = turns.map(({ dropped, replies }, index) => {
    held = held.slice(0, Math.max(0, held.length - dropped));
    const ref = `prompt-${index}`;
    const user = (content: unknown) => ({ type: "user", promptId: ref, message: { content } });
    const point = { ref, before: held.map((each) => each.ref), calls: [] as string[] };
    let end = add(held.at(-1)?.end ?? null, user("the same words"));
    for (const [reply, size] of replies.entries()) {
      const id = `${ref}-${reply}`;
      const calls = Array.from({ length: size }, (_, call) => `${id}-${call}`);
      const rows = calls.map(
        (call) => (end = add(end, { type: "assistant", message: { id, content: [{ type: "tool_use", id: call }] } })),
      );
      for (const [at, row] of rows.entries()) end = add(row, user([{ type: "tool_result", tool_use_id: calls[at] }]));
      point.calls.push(...calls);
    }
    held.push({ ref, end: add(end, { type: "system" }) });
    return point;
  });
  return { bytes: Buffer.from(lines.join("\n")), points };
});

test("every cut ends on the prompts that the chat then held, with no call unanswered and no parent missing", () => {
  fc.assert(
    fc.property(chats, ({ bytes, points }) => {
      const { rows } = parseTranscript(bytes);
      for (const { ref, before, calls } of points) {
        const cuts = [
          { row: promptRow(rows, { turn: 1, chat: "c", ref, prompt: "the same words" }), prompts: before },
          ...calls.map((call) => ({ row: callRow(rows, call), prompts: [...before, ref] })),
        ];
        for (const { row, prompts } of cuts) {
          const kept = rowsBefore(rows, row!);
          const chain = kept.length > 0 ? ancestry(kept, kept.at(-1)!) : [];
          expect(chain.flatMap((each) => refOf(each) ?? []).toReversed()).toEqual(prompts);
          expect(kept.flatMap(resultsOf)).toEqual(kept.flatMap(callsOf));
          const ids = new Set([null, ...kept.map(({ uuid }) => uuid)]);
          expect(kept.filter(({ parentUuid }) => !ids.has(parentUuid))).toEqual([]);
        }
      }
    }),
    runs(),
  );
});

test("damage costs no more than the rows that it touches", () => {
  fc.assert(
    fc.property(chats, fc.nat(), fc.uint8Array({ maxLength: 12 }), ({ bytes }, at, junk) => {
      const damaged = Buffer.from(bytes);
      Buffer.from(junk).copy(damaged, at % bytes.length);
      const { rows } = parseTranscript(damaged);
      expect(rows.length).toBeGreaterThanOrEqual(parseTranscript(bytes).rows.length - 1);
      for (const row of rows.filter(refOf)) expect(rowsBefore(rows, row)).not.toContain(row);
    }),
    runs(),
  );
});
