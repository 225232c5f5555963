import { planCall } from "../../agents/planning.ts";
import { explainCall } from "../../authoring/explain.ts";
import { InputError } from "../../base/errors.ts";
import { callFromSubject } from "../../calls/written.ts";
import { liveContext } from "../../live/disk.ts";
import { keyProblem } from "../../policy/misspellings.ts";
import { explainText } from "../../report/explain.ts";
import { jsonReport } from "../../report/json.ts";
import { maskData } from "../../secrets/masker.ts";
import { maskerFor } from "../inputs.ts";
import { EXIT, print } from "../io.ts";
import { loadPolicyAndWarn, placeFrom } from "../policies.ts";

interface Flags {
  policy: string[];
  as: string;
  workspace?: string;
  home?: string;
  cwd?: string;
  format: "text" | "json";
  mask?: boolean;
}

export async function explain(subject: string, flags: Flags): Promise<number> {
  const misspelling = keyProblem(flags.as);
  if (misspelling) throw new InputError(`--as: ${misspelling}`);
  const policy = loadPolicyAndWarn(flags.policy);
  const place = placeFrom(flags);
  // As a live proxy started here would see it, symbolic links and all.
  const context = place.flavour === "windows" ? place : liveContext(place.workspace, flags.policy, place.home);
  const masker = maskerFor(flags);
  const plain = explainCall(policy, planCall(callFromSubject(flags.as, subject, flags.cwd), context));
  const explanation = masker ? maskData(plain, masker) : plain;
  await print(flags.format === "json" ? jsonReport(explanation) : explainText(explanation));
  return EXIT.ok;
}
