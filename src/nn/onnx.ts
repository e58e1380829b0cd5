import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from "onnx-buf";
import { BLOCKED_DOMAIN } from "./blocked.js";
import { type Attributes, type Constant, inOrder, inputsOf, type Shape, type Tensor } from "./tensor.js";

const IR_VERSION = 8n;
const OPSET = 18n;
/** Constants up to this length are written once however often they occur. */
const SHORT_CONSTANT = 16;

/** An ONNX model with the shape of each input that it reads. Plain data, so it can go to a worker. */
export interface Model {
  bytes: Uint8Array;
  inputs: Record<string, Shape>;
  outputs: string[];
}

function attribute(name: string, value: Attributes[string]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === "number") return { name, type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === "string") return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  if ("float" in value) return { name, type: AttributeType.FLOAT, f: value.float };
  if ("floats" in value) return { name, type: AttributeType.FLOATS, floats: value.floats };
  return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
}

function initializer(name: string, { shape, data }: Constant): MessageInitShape<typeof TensorProtoSchema> {
  const dataType = data instanceof Float32Array ? DataType.FLOAT : DataType.INT64;
  return { name, dataType, dims: shape.map(BigInt), rawData: new Uint8Array(data.buffer as ArrayBuffer) };
}

function valueInfo(name: string, shape: Shape): MessageInitShape<typeof ValueInfoProtoSchema> {
  const dim = shape.map((length) => ({ value: { case: "dimValue" as const, value: BigInt(length) } }));
  return { name, type: { value: { case: "tensorType", value: { elemType: DataType.FLOAT, shape: { dim } } } } };
}

/** The graph behind `outputs`, in this form where a tensor has it. Equal operations on equal inputs are written once. */
export function toOnnx(outputs: Record<string, Tensor>, form?: "blocked" | "webgpu"): Model {
  const inputs: Record<string, Shape> = {};
  const nodes: MessageInitShape<typeof NodeProtoSchema>[] = [];
  const constants: MessageInitShape<typeof TensorProtoSchema>[] = [];
  const names = new Map<Tensor, string>();
  const written = new Map<string, string>();
  const once = (key: string, write: (name: string) => void): string => {
    if (!written.has(key)) {
      written.set(key, `%${written.size}`);
      write(written.get(key) as string);
    }
    return written.get(key) as string;
  };

  const nameOf = (tensor: Tensor): string => {
    const other = form && tensor[form];
    if (other) return names.get(other) as string;
    if (tensor.kind === "composite") return names.get(tensor.value) as string;
    if (tensor.kind === "input") {
      inputs[tensor.name] = tensor.shape;
      return tensor.name;
    }
    if (tensor.kind === "constant") {
      const { data, shape } = tensor;
      const key = data.length <= SHORT_CONSTANT ? `${data.BYTES_PER_ELEMENT} ${shape} ${data}` : `${names.size}`;
      return once(key, (name) => constants.push(initializer(name, tensor)));
    }
    const input = tensor.inputs.map((source) => names.get(source) as string);
    return once(JSON.stringify([tensor.domain, tensor.type, input, tensor.attributes]), (name) => {
      const attributes = Object.entries(tensor.attributes).map(([key, value]) => attribute(key, value));
      nodes.push({ domain: tensor.domain, opType: tensor.type, input, output: [name], attribute: attributes });
    });
  };
  const computedFrom = (tensor: Tensor): readonly Tensor[] => {
    const other = form && tensor[form];
    if (other) return [other];
    return tensor.kind === "composite" ? [tensor.value] : inputsOf(tensor);
  };
  for (const tensor of inOrder(Object.values(outputs), computedFrom)) names.set(tensor, nameOf(tensor));
  for (const [name, tensor] of Object.entries(outputs)) {
    if (name in inputs) throw new Error(`"${name}" names both an input and an output.`);
    nodes.push({ opType: "Identity", input: [names.get(tensor) as string], output: [name] });
  }

  const graph = {
    name: "lobscore",
    node: nodes,
    initializer: constants,
    input: Object.entries(inputs).map(([name, shape]) => valueInfo(name, shape)),
    output: Object.entries(outputs).map(([name, { shape }]) => valueInfo(name, shape)),
  };
  const opsetImport = [{ version: OPSET }, ...(form === "blocked" ? [{ domain: BLOCKED_DOMAIN, version: 1n }] : [])];
  const model = create(ModelProtoSchema, { irVersion: IR_VERSION, opsetImport, graph });
  return { bytes: toBinary(ModelProtoSchema, model), inputs, outputs: Object.keys(outputs) };
}
