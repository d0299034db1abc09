"""Files that an old protoc generated load under `run`."""

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.text_format import Parse

from tests.legacy.scripts import output_of, run_fresh, write

BOX = """
    name: "protos/box.proto"
    message_type {name: "Box" field {name: "size" number: 1 type: TYPE_INT32 default_value: "200"}}
"""
MODEL = """
    name: "protos/model.proto" dependency: "protos/box.proto"
    message_type {name: "Model" field {name: "box" number: 1 type: TYPE_MESSAGE type_name: ".Box"}}
"""
GENERATED = """
    _b = lambda text: text.encode("latin1")
    from google.protobuf import descriptor as _descriptor
    {imports}
    DESCRIPTOR = _descriptor.FileDescriptor(name="", package="", serialized_pb={data})
    _FIELD = _descriptor.FieldDescriptor(name="refused today")
"""


def test_both_old_forms_load_with_their_dependencies(tmp_path):
    box, model = (Parse(text, FileDescriptorProto()).SerializeToString() for text in (BOX, MODEL))
    folder = tmp_path / "protos"
    write(folder / "box_pb2.py", GENERATED.format(imports="", data=f"_b({box.decode('latin1')!a})"))
    write(folder / "model_pb2.py", GENERATED.format(imports="from . import box_pb2", data=repr(model)))
    write(folder / "new_pb2.py", "MARK = 'ran'")
    source = """
        from google.protobuf.text_format import Parse
        from protos import model_pb2, new_pb2
        print(model_pb2.Model().box.size, Parse("box {size: 3}", model_pb2.Model()).box.size, new_pb2.MARK)
    """
    assert output_of(run_fresh(write(tmp_path / "a.py", source), cwd=tmp_path)) == "200 3 ran"
