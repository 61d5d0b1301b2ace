/**
 * Slack's limits, in code points unless named otherwise. The bot has a table of its own: were the two
 * shared, one wrong number would pass every test.
 */
export const LIMITS = {
  messageBlocks: 50,
  viewBlocks: 100,
  viewBytes: 250_000,
  modalStack: 3,
  modalLabel: 24,
  privateMetadata: 3000,
  id: 255,
  text: 3000,
  header: 150,
  sectionFields: 10,
  sectionField: 2000,
  contextElements: 10,
  actionsElements: 25,
  inputLabel: 2000,
  inputLength: 3000,
  placeholder: 150,
  url: 3000,
  altText: 2000,
  buttonText: 75,
  buttonValue: 2000,
  optionText: 75,
  optionValue: 150,
  selectOptions: 100,
  tickOptions: 10,
  overflowOptions: 5,
  confirmTitle: 100,
  confirmText: 300,
  confirmButton: 30,
  listIndent: 8,
  markdown: 12_000,
  tableRows: 100,
  tableColumns: 20,
  tableText: 10_000,
  /** Undocumented. The smallest message with rich text that Slack is known to have refused had 11,341. */
  richMessageText: 11_000,
  /** Longer text without blocks is split over several messages. */
  postText: 4000,
  typedText: 40_000,
  editTextBytes: 4000,
  metadataBytes: 4000,
  ackMs: 3000,
  triggerMs: 3000,
  responseUrlUses: 5,
  responseUrlMs: 30 * 60_000,
  sockets: 10,
} as const;

export function codePoints(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0);
}
