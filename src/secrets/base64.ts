export const decodeBase64 = (data: string): string => Buffer.from(data, "base64").toString("latin1");

/** The base64 of printable text, which is how Kubernetes keeps a secret. */
export function isEncodedText(value: string): boolean {
  const isBase64 = value.length >= 12 && value.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(value);
  return isBase64 && /^[\t\r\n -~]+$/.test(decodeBase64(value));
}
