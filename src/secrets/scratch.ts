const kept = Buffer.allocUnsafeSlow(256 * 1024);
const keptView = new DataView(kept.buffer);
let keptText = "";
/** Up to this length, a loop is quicker than a call into Node. */
const SHORT = 32;
const SPARE = 4;

/**
 * Each character's low byte, in its place, since a loop reads bytes several times as fast as it reads a string. It is
 * good until the next call, and has a few bytes to spare at the end.
 */
export function lowBytesOf(text: string): DataView {
  if (text.length + SPARE > kept.length) {
    const own = Buffer.allocUnsafeSlow(text.length + SPARE);
    own.write(text, "latin1");
    return new DataView(own.buffer);
  }
  if (text.length <= SHORT) for (let at = 0; at < text.length; at++) kept[at] = text.charCodeAt(at);
  else if (text !== keptText) kept.write(text, "latin1");
  keptText = text;
  return keptView;
}
