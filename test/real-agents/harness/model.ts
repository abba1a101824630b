// The only thing in these tests that is not real: a model on loopback that follows a script and keeps its requests.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readAll } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface ToolCall {
  readonly name: string;
  readonly input: unknown;
}

/** One reply of the model: a call, or several at once. A function is run when its turn comes, and may wait. */
export type Move = ToolCall | ReadonlyArray<ToolCall> | (() => Promise<ToolCall>);

export interface ModelRequest {
  /** The text of what the user, or a hook, said. Tool results are not part of it. */
  readonly said: string;
  /** False for a request on the side, such as for a title or a summary, which never advances a script. */
  readonly hasTools: boolean;
}

export type ModelReply = { readonly text: string } | { readonly calls: ReadonlyArray<ToolCall & { id: string }> };

/** One vendor's streaming API. */
export interface Wire<Body = never> {
  /** Matches the URL of a request for a reply. Anything else gets a 404. */
  readonly route: RegExp;
  readonly read: (body: Body) => ModelRequest;
  /** The reply as server-sent events. Data that is not a string is sent as JSON. */
  readonly events: (reply: ModelReply) => ReadonlyArray<{ readonly event?: string; readonly data: unknown }>;
  /** Matches those URLs that want no stream. They get the last event's data alone. */
  readonly unstreamed?: RegExp;
}

interface Script {
  readonly prompt: string;
  readonly moves: Move[];
  readonly answer: string;
  finished: boolean;
}

/** What the model says to a request that no script covers. */
export const UNSCRIPTED = "Nothing to add.";

export class ScriptedModel {
  /** Every request so far. `body` is its whole JSON text. */
  readonly requests: Array<ModelRequest & { readonly body: string }> = [];
  url = "";
  readonly #scripts: Script[] = [];
  #calls = 0;

  static async start(wire: Wire): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    const server = createServer(async (request, response) => {
      const body = await readAll(request).catch(() => undefined);
      if (!body || !wire.route.test(request.url ?? "")) return void response.writeHead(404).end();
      const asked = { ...wire.read(JSON.parse(body) as never), body };
      model.requests.push(asked);
      const reply = await model
        .#replyTo(asked)
        .catch((error: unknown) => ({ text: `The script failed: ${String(error)}` }));
      if (wire.unstreamed?.test(request.url ?? "")) {
        response.writeHead(200, { "content-type": "application/json" });
        return void response.end(JSON.stringify(wire.events(reply).at(-1)?.data));
      }
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const { event, data } of wire.events(reply)) {
        if (event) response.write(`event: ${event}\n`);
        response.write(`data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`);
      }
      response.end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return model;
  }

  /** Once it is given `prompt`, the model makes these moves and then says the answer that is returned here. */
  script(prompt: string, ...moves: Move[]): string {
    const answer = `Answer ${this.#scripts.length + 1} is complete.`;
    this.#scripts.push({ prompt, moves, answer, finished: false });
    return answer;
  }

  /** The latest request of the chat itself. */
  get lastRequest() {
    const request = this.requests.findLast(({ hasTools }) => hasTools);
    if (!request) throw new Error("The model has not been asked anything.");
    return request;
  }

  /** The earlier prompts that the latest request remembers. Told by their answers, as a notice may quote a prompt. */
  get remembered(): string[] {
    return this.#scripts.filter(({ answer }) => this.lastRequest.body.includes(answer)).map(({ prompt }) => prompt);
  }

  async #replyTo({ said, hasTools }: ModelRequest): Promise<ModelReply> {
    const script = this.#scripts.findLast(({ prompt, finished }) => !finished && said.includes(prompt));
    if (!script || !hasTools) return { text: UNSCRIPTED };
    const move = script.moves.shift();
    if (!move) {
      script.finished = true;
      return { text: script.answer };
    }
    const calls = [typeof move === "function" ? await move() : move].flat();
    return { calls: calls.map((call) => ({ ...call, id: `call_${++this.#calls}` })) };
  }
}
