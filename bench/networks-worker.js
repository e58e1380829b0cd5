import { Tinypool } from "tinypool";
import { createEmbedder } from "../dist/measures/lob-id/network/embedder.js";

const { network, normalisation, levels, sequence } = Tinypool.workerData;
const embedder = await createEmbedder(network, normalisation, levels, 1);

export default (starts) => embedder.embed([{ sequence, starts }]);
