import { onTestFinished } from "vitest";
import { startEditor as start } from "../../../src/setup/trial/editor.ts";

/** The product's scripted editor, in a world, for the length of a test. */
export function startEditor(argv: string[], { workspace, env }) {
  const editor = start(argv, workspace, env);
  onTestFinished(editor.kill);
  return editor;
}
