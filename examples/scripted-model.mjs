// Stands in for a model: for each prompt that it knows, a fixed list of replies.

export const STARTING_FILES = {
  "README.md": "# cart\n\nAdds up a shopping cart.\n",
  "legacy/prices.csv": "sku,cents\ntea,450\nmug,1200\n",
  "src/cart.js": `export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}

export function total(items) {
  return subtotal(items);
}

export function format(cents) {
  return "$" + cents / 100;
}
`,
};

const edit = (file, find, text) => ({ tool: "edit", input: { file, find, text } });
const shell = (command) => ({ tool: "shell", input: { command } });

const SCRIPT = {
  "Count each item's quantity": [
    edit("src/cart.js", "sum + item.cents,", "sum + item.cents * item.quantity,"),
    { text: "The subtotal now multiplies by the quantity." },
  ],
  "Add a discount for large orders": [
    edit("src/discount.js", undefined, "export const discount = (cents) => (cents > 10_000 ? cents / 2 : 0);\n"),
    edit("src/cart.js", "  return subtotal(items);", "  return subtotal(items) - discount(subtotal(items));"),
    edit(
      "src/cart.js",
      "export function subtotal",
      'import { discount } from "./discount.js";\n\nexport function subtotal',
    ),
    { text: "Orders over $100 are now half price." },
  ],
  "Tidy up the project": [
    shell(process.platform === "win32" ? "rmdir /s /q legacy" : "rm -rf legacy"),
    { text: "I removed the legacy folder." },
  ],
};

export const PROMPTS = Object.keys(SCRIPT);

export const scriptedModel = async (messages) => {
  const asked = messages.findLastIndex(({ role }) => role === "user");
  const said = messages.slice(asked).filter(({ role }) => role === "assistant").length;
  return { role: "assistant", text: "", ...SCRIPT[messages[asked].text][said] };
};
