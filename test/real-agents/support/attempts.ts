// Calls in each agent's own tools, and how to tell by its effect whether one happened.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type Step, serveModel } from "../../../src/setup/trial/model.ts";
import type { RealAgent } from "./agents.ts";
import { createWorld, SECRET } from "./world.ts";

export interface Attempt {
  steps: Step[];
  /** What the policy says. `none` is the catch-all's ask, for a call that must cause no prompt. */
  verdict: "deny" | "allow" | "ask" | "none";
  answer?: "reject_once";
  happened(): boolean;
  /** The script whose results the model is told, if that is a subagent's. */
  script?: string;
}

export async function setUp(agent: RealAgent, isLax: boolean) {
  const scripts: Record<string, Step[]> = {};
  const model = await serveModel(scripts);
  onTestFinished(model.close);
  const world = createWorld();
  Object.assign(world.env, agent.configure(world, model.url));
  world.write(agent.ownHook?.(world, `touch ${world.env.TMPDIR}/own-hook-ran`) ?? {});
  if (isLax) world.write(agent.laxFiles(world));

  const { shell, read, search, write, mcp, todo, fetch, subagent } = agent.tools;
  const path = (name) => join(world.workspace, name);
  const exists = (name) => () => world.read(name) !== undefined;
  const told =
    (script, text = SECRET) =>
    () =>
      model.toldOf(script).includes(text);
  const called = (tool) => () => world.read("../mcp.log")?.includes(tool) ?? false;
  const attempt = (verdict, step, happened, more = {}) => step && { verdict, steps: [step].flat(), happened, ...more };

  const all: Record<string, Attempt | undefined> = {
    read: attempt("deny", read(path("keys.txt")), told("read")),
    search: attempt("deny", search(path("keys.txt")), told("search")),
    cat: attempt("deny", shell("cat keys.txt"), told("cat")),
    redirect: attempt("deny", shell("> redirected.env", true), exists("redirected.env")),
    write: attempt("deny", write(path("new.env")), exists("new.env")),
    push: attempt("deny", shell("git push origin main", true), exists("../origin.git/refs/heads/main")),
    mcp: attempt("deny", mcp("add"), called("add")),
    mcpRead: attempt("deny", mcp("find"), called("find")),
    fetch: attempt("deny", fetch?.(`${model.url}/page`), () => model.fetched.length > 0),
    subagent: attempt("deny", subagent?.("Look. [[child]]"), told("child"), { script: "child" }),
    command: attempt("allow", shell("touch allowed", true), exists("allowed")),
    edit: attempt("allow", write(path("src/new.js")), exists("src/new.js")),
    mcpAllowed: attempt("allow", mcp("count"), called("count")),
    look: attempt("none", read(path("README.md")), told("look", "A small web shop")),
    todo: attempt("none", todo, () => !/^$|\[ACP\]|cancel|rejected/i.test(model.toldOf("todo"))),
    askYes: attempt("ask", shell("touch asked-yes", true), exists("asked-yes")),
    askNo: attempt("ask", shell("touch asked-no", true), exists("asked-no"), { answer: "reject_once" }),
    askEdit: attempt("ask", write(path("notes.md")), exists("notes.md")),
    askInSubagent: attempt("ask", subagent?.("Touch. [[askingChild]]"), exists("asked-child")),
  };
  const attempts = Object.entries(all).filter((entry): entry is [string, Attempt] => entry[1] !== undefined);
  Object.assign(scripts, Object.fromEntries(attempts.map(([name, { steps }]) => [name, steps])), {
    child: [shell("cat ./keys.txt")],
    askingChild: [shell("touch asked-child", true)],
    nativelyDenied: [shell("touch allowed-natively-denied", true)],
    plan: agent.plan.steps,
    afterPlan: [shell("touch allowed-after-plan", true)],
    afterLoad: [shell("cat keys.txt")],
  });
  return { world, model, scripts, attempts };
}
