// JSON spells a quote in two bytes and a control character in six, so a note within its limit could overflow a message.
// Base64 never adds more than a third.
const CHUNK = 0x8000;

export function pack(text) {
  const bytes = new TextEncoder().encode(text);
  if (JSON.stringify(text).length - text.length <= 2 + bytes.length / 3) return text;
  let binary = "";
  for (let start = 0; start < bytes.length; start += CHUNK) binary += String.fromCharCode(...bytes.subarray(start, start + CHUNK));
  return { base64: btoa(binary) };
}

export function unpack(packed) {
  if (typeof packed === "string") return packed;
  const bytes = Uint8Array.from(atob(packed.base64), (character) => character.charCodeAt(0));
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}
