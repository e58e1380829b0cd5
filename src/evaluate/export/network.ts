import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { ModelProtoSchema, StringStringEntryProtoSchema, TensorProto_DataType } from "onnx-buf";
import { meanOverTime, trunk } from "../../measures/lob-id/network/deeplob.js";
import { COLUMNS, WINDOW_ROWS } from "../../measures/lob-id/network/dimensions.js";
import type { Network } from "../../measures/lob-id/network/network-file.js";
import { toOnnx } from "../../nn/onnx.js";
import { frozen } from "../../nn/parameters.js";
import { input } from "../../nn/tensor.js";

/** Our graphs have fixed shapes. This one is built for a batch size that nothing else in it can equal, and then freed. */
const MARKED_BATCH = 1_000_003;

/** features [windows, 100, 40] → embeddings [windows, 96], with `about` as JSON in the metadata entry "lobscore". */
export function exportNetwork({ weights }: Network, about: object): Uint8Array {
  const features = input("features", [MARKED_BATCH, WINDOW_ROWS, COLUMNS]);
  const model = fromBinary(
    ModelProtoSchema,
    toOnnx({ embeddings: meanOverTime(trunk(frozen(weights), features)) }).bytes,
  );
  const { initializer = [], input: inputs = [], output: outputs = [] } = model.graph ?? {};
  for (const constant of initializer.filter(({ dataType }) => dataType === TensorProto_DataType.INT64)) {
    const lengths = new BigInt64Array(Uint8Array.from(constant.rawData).buffer);
    constant.rawData = new Uint8Array(lengths.map((length) => (length === BigInt(MARKED_BATCH) ? -1n : length)).buffer);
  }
  for (const { type } of [...inputs, ...outputs]) {
    const [batch] = (type?.value.case === "tensorType" && type.value.value.shape?.dim) || [];
    batch.value = { case: "dimParam", value: "windows" };
  }
  model.producerName = "lobscore";
  model.metadataProps = [create(StringStringEntryProtoSchema, { key: "lobscore", value: JSON.stringify(about) })];
  return toBinary(ModelProtoSchema, model);
}
