/* What libsunda.so exports: the functions that the installed headers offer. */
{
  global:
    sunda_*;
    extern "C++" {
      /* sunda.h */
      sunda::v1::AnyBuffer::*;
      sunda::v1::CheckSignature*;
      sunda::v1::Datum::*;
      sunda::v1::Executable::[!S]*;
      sunda::v1::Executable::Start*;
      sunda::v1::FailureOf*;
      sunda::v1::FunctionBuilder::[!S]*;
      sunda::v1::FunctionBuilder::S[!t]*;
      sunda::v1::FunctionBuilder::Store*;
      sunda::v1::Heap::*;
      sunda::v1::Module::*;
      sunda::v1::ValueType::*;
      *?for?sunda::v1::Module;
      sunda::DeviceNames*;
      sunda::ListDevices*;
      sunda::OpenDevice*;

      /* core.h */
      sunda::Builder::*;
      sunda::CheckDimensions*;
      sunda::Compile[!a-zA-Z]*;
      sunda::Copier::*;
      sunda::ExternalMethod::*;
      sunda::Host::*;
      sunda::NameOf*;
      sunda::OpenDump*;
      sunda::Origins::*;
      sunda::PlainException::*;
      sunda::PlainHost::*;
      sunda::PrintText*;
      sunda::Profile::*;
      sunda::Prologue::*;
      sunda::Reducer::*;
      sunda::ReducerWriter::*;
      sunda::Reduction::*;
      sunda::Stamp::*;
      sunda::StructuredGraph::*;
      sunda::Substitutions::*;
      sunda::TextProgram::*;
      sunda::Verify*;
      *?for?sunda::Copier;
      *?for?sunda::Host;
      *?for?sunda::PlainHost;
      *?for?sunda::Substitutions;
      *?for?sunda::TextProgram;
    };
  local:
    *;
};
