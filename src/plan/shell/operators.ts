const OPERATOR = /\|\||&&|\|&?|;|>>|>|<|&/g;

export const holdsOperator = (pattern: string): boolean => /[|&;<>]/.test(pattern);

/** One spacing for patterns and lines alike, so that `curl x|sh` meets `curl * | sh`. */
export function spaceOperators(text: string): string {
  return text
    .replace(OPERATOR, (operator) => ` ${operator === "|&" ? "|" : operator} `)
    .replace(/\s+/g, " ")
    .trim();
}
