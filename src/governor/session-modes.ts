// What one session's agent has said of its modes.
import type { Dialect } from "../agents/dialect.ts";
import type { JsonObject } from "../base/json.ts";
import { asArray, asObject, asString } from "../base/json.ts";

/** For an agent that we do not know: what other agents call such modes. */
export const SILENT_NAME = /yolo|bypass|danger|^auto|accept.?edits|full.?access|dont.?ask|never.?ask/i;

export class SessionModes {
  current?: string;
  /** Every mode that it has offered, with fx's word for whether it asks there. */
  readonly offered = new Map<string, string | undefined>();
  /** The config option that holds the mode, if the agent has one. */
  #optionId?: string;
  /** It offers `session/set_mode`. */
  #hasModeList = false;

  /** Gives the mode that a result or an update reports. */
  read({ modes, configOptions }: JsonObject): string | undefined {
    this.#hasModeList ||= Boolean(modes);
    for (const { id } of asArray(asObject(modes).availableModes).map(asObject))
      if (typeof id === "string") this.offered.set(id, this.offered.get(id));
    const option = asArray(configOptions)
      .map(asObject)
      .find(({ category, id, configId }) => category === "mode" || (id ?? configId) === "mode");
    if (option) this.#optionId = asString(option.id ?? option.configId);
    const values = asArray(option?.options).flatMap((item) => asArray(asObject(item).options ?? [item]).map(asObject));
    for (const { value, permissionMode } of values)
      if (typeof value === "string") this.offered.set(value, asString(permissionMode) ?? this.offered.get(value));
    return asString(option?.currentValue) ?? asString(asObject(modes).currentModeId);
  }

  stopsRequests(mode: string, { askingModes }: Dialect): boolean {
    const permissionMode = this.offered.get(mode);
    if (permissionMode !== undefined) return permissionMode !== "ask";
    return askingModes === undefined ? SILENT_NAME.test(mode) : askingModes !== "all" && !askingModes.includes(mode);
  }

  /** The mode that a request of the editor's switches to, if it does. */
  wantedBy({ method, params }: { method: string; params: JsonObject }): string | undefined {
    const text = (value: unknown): string => asString(value) ?? JSON.stringify(value ?? null);
    if (method === "session/set_mode") return text(params.modeId);
    const isMode = params.configId === "mode" || params.configId === this.#optionId;
    return method === "session/set_config_option" && isMode ? text(params.value) : undefined;
  }

  requestFor(mode: string, sessionId: string, protocolVersion: number): { method: string; params: object } {
    if (this.#optionId === undefined || (this.#hasModeList && protocolVersion < 2))
      return { method: "session/set_mode", params: { sessionId, modeId: mode } };
    const type = protocolVersion >= 2 ? "id" : undefined;
    return { method: "session/set_config_option", params: { sessionId, configId: this.#optionId, type, value: mode } };
  }
}
