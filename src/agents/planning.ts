// The plan knows no agent. These hand it the files of every one.

import type { Call } from "../model/call.ts";
import type { Context, Site } from "../plan/context.ts";
import { siteWith } from "../plan/context.ts";
import type { Plan } from "../plan/plan.ts";
import { planAt } from "../plan/plan.ts";
import { joinFiles } from "../plan/protected.ts";
import { AGENTS } from "./registry.ts";

const FILES = joinFiles(AGENTS.map(({ files }) => files));

export const siteOf = (context: Context): Site => siteWith(context, FILES);
export const planCall = (call: Call, context: Context): Plan => planAt(call, siteOf(context));
